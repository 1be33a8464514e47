package catalogfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
)

// layout is where the first file keeps each field.
type layout struct {
	head *table.Head
	// columns holds the id's column, and then that of each field in names.
	columns []int
	names   []string
	notes   []string
}

func findLayout(head *table.Head, given Columns) (*layout, error) {
	item, err := findItem(head, given.Item)
	if err != nil {
		return nil, err
	}
	l := &layout{head: head, columns: []int{item}, notes: head.Notes()}
	if err := l.addTitle(given.Title); err != nil {
		return nil, err
	}
	if len(given.Attributes) == 0 {
		return l, l.addOthers()
	}
	for _, attribute := range given.Attributes {
		if attribute == dataset.None {
			continue
		}
		name, source, renamed := strings.Cut(attribute, "=")
		if !renamed || heading.Find(head, attribute) != heading.Absent {
			source, renamed = attribute, false
		}
		column, err := heading.Chosen(head, "catalog.columns.attributes", source)
		if err != nil {
			return nil, err
		}
		if !renamed {
			name = head.Label(column)
		}
		if err := l.add(name, column); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// findItem takes a column named as the item or as "id", or else the first.
func findItem(head *table.Head, given string) (int, error) {
	if given != "" {
		return heading.Chosen(head, "catalog.columns.item", given)
	}
	if id := heading.Find(head, "id"); id != heading.Absent {
		if !slices.ContainsFunc(head.Names, func(name string) bool { return heading.Of(name).IsSureID(heading.Item) }) {
			return id, nil
		}
	}
	column, err := heading.Guess(head, section, heading.Item, nil)
	if err == nil && column == heading.Absent && head.Names != nil && (isIndex(head.Names[0]) || heading.Of(head.Names[0]).Role == heading.User) {
		return 0, fault.New(fault.InvalidData, "%s: no column is named as the item, and the first seems to hold row numbers or users; choose one of %s with catalog.columns.item", head.Where(), head.Labels())
	}
	return max(0, column), err
}

// isIndex reports whether a name is one that data frames give their row numbers.
func isIndex(name string) bool {
	return name == "" || name == "__index_level_0__" || name == "Unnamed: 0"
}

func (l *layout) addTitle(given string) (err error) {
	column := heading.Absent
	switch {
	case given == dataset.None:
	case given != "":
		column, err = heading.Chosen(l.head, "catalog.columns.title", given)
	case l.head.Names == nil && l.columns[0] == 0:
		column = 1
	default:
		if column = heading.Find(l.head, catalog.Title); column == heading.Absent {
			column, err = heading.Guess(l.head, section, heading.Title, l.columns)
		}
		// Beside "movie_id", a column "movie" holds the title.
		if named := heading.Candidates(l.head.Names, heading.Item, l.columns); column == heading.Absent && len(named) == 1 && !heading.Of(l.head.Names[named[0]]).IsSureID(heading.Item) {
			column = named[0]
		}
	}
	if err != nil || column == heading.Absent {
		return err
	}
	return l.add(catalog.Title, column)
}

// addOthers takes every other column that has a name, unless that is one of personal data.
func (l *layout) addOthers() error {
	var nameless []int
	var personal []string
	names := heading.Names(l.head)
	for column := range l.head.Width {
		switch {
		case slices.Contains(l.columns, column):
		case names[column] == "" && l.head.Names == nil:
			nameless = append(nameless, column)
		case isIndex(names[column]) || names[column] == catalog.Title:
		case isPersonal(names[column]):
			personal = append(personal, names[column])
		case len(l.names) > MaxAttributes:
			return fault.New(fault.TooLarge, "%s has more than %d attributes; choose some with catalog.columns.attributes", l.head.File, MaxAttributes)
		default:
			if err := l.add(names[column], column); err != nil {
				return err
			}
		}
	}
	l.notes = append(l.notes, unusedWarning(personal, "may be personal data")...)
	if len(nameless) > 0 {
		l.notes = append(l.notes, fmt.Sprintf("the catalogue has no header, so %s went unused; catalog.columns.attributes names one, as in genre=%d",
			dataset.Count(len(nameless), "column"), nameless[0]+1))
	}
	return nil
}

func (l *layout) add(name string, column int) error {
	switch {
	case !utf8.ValidString(name):
		return fault.New(fault.InvalidData, "%s: the name %s is not valid UTF-8; set catalog.encoding to the file's encoding, such as windows-1252 or latin1", l.head.Where(), table.Quote(name))
	case name == "" || slices.Contains(l.names, name):
		return fault.New(fault.InvalidSettings, "%s: each attribute needs a name of its own, which %s is not; name them in catalog.columns.attributes, as in genre=%d",
			l.head.Where(), table.Quote(name), column+1)
	}
	l.names, l.columns = append(l.names, name), append(l.columns, column)
	return nil
}

// follow finds the first file's columns in a later one.
func (l *layout) follow(head *table.Head, given Columns) ([]int, error) {
	if slices.Equal(head.Names, l.head.Names) && head.Width == l.head.Width {
		return l.columns, nil
	}
	columns := make([]int, len(l.columns))
	for i, column := range l.columns {
		if columns[i] = heading.Find(head, l.head.Label(column)); columns[i] == heading.Absent {
			return nil, fault.New(fault.InvalidData, "%s: the column %s of %s is missing; choose those that every part has in catalog.columns",
				head.Where(), l.head.Labels(column), l.head.File)
		}
	}
	// The keys of JSON parts are united by a second pass.
	if len(given.Attributes) == 0 && (head.Form != table.JSONLines || l.head.Form != table.JSONLines) {
		for _, name := range head.Names {
			if !isIndex(name) && heading.Find(l.head, name) == heading.Absent {
				return nil, fault.New(fault.InvalidData, "%s: %s lacks the column %s; choose those that every part has in catalog.columns.attributes", head.Where(), l.head.File, table.Quote(name))
			}
		}
	}
	return columns, nil
}
