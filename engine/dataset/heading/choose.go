package heading

import (
	"slices"
	"strconv"
	"strings"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
)

// Absent is the position of a column that a file lacks.
const Absent = -1

// Names returns a name for each column. With no header, only those from folder names are not empty.
func Names(head *table.Head) []string {
	if head.Names != nil {
		return head.Names
	}
	names := make([]string, head.Width)
	for column := head.Stored; column < head.Width; column++ {
		names[column] = head.Label(column)
	}
	return names
}

// Find returns the column with a name, however it is cased and spaced, or else
// the one at a position from 1. It returns Absent if there is neither.
func Find(head *table.Head, name string) int {
	if column := slices.Index(Names(head), name); column >= 0 {
		return column
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= head.Width {
		return position - 1
	}
	key := Key(name)
	return slices.IndexFunc(Names(head), func(other string) bool { return key != "" && Key(other) == key })
}

// Chosen returns the column that a setting names.
func Chosen(head *table.Head, setting, name string) (int, error) {
	column := Find(head, name)
	switch {
	case column == Absent && head.Names == nil:
		return 0, fault.New(fault.InvalidSettings, "%s is %q, but %s seems to have no header; give a position from 1 to %d, or set %s.header to true",
			setting, name, head.File, head.Width, strings.Split(setting, ".")[0])
	case column == Absent:
		return 0, fault.New(fault.InvalidSettings, "%s is %q, but the columns of %s are %s", setting, name, head.File, head.Labels())
	case head.Names != nil && slices.Contains(head.Names[column+1:], name):
		return 0, fault.New(fault.InvalidSettings, "%s is %q, but %s has several columns of that name; give a position from 1", setting, name, head.File)
	}
	return column, nil
}

// Guess returns the column whose name suits a role, or Absent.
func Guess(head *table.Head, section string, role Role, taken []int) (int, error) {
	candidates := Candidates(Names(head), role, taken)
	// A folder's date is coarser than the rows' own times, and is often that of the export.
	if own := Candidates(Names(head)[:head.Stored], role, taken); role == Time && len(own) > 0 {
		candidates = own
	}
	switch len(candidates) {
	case 0:
		return Absent, nil
	case 1:
		return candidates[0], nil
	default:
		return 0, fault.New(fault.InvalidData, "%s: the %s could be in any of the columns %s; choose one with %s.columns.%s",
			head.Where(), role, head.Labels(candidates...), section, role)
	}
}
