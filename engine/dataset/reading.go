package dataset

import (
	"cmp"
	"fmt"
	"strings"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/fault"
)

// Reading records what the reader took a data set's columns and cells to mean.
// A format is empty if no cell showed it.
type Reading struct {
	// Columns holds the first file's name, or else position, of each column in use.
	Columns   Columns `json:"columns"`
	Decimal   string  `json:"decimal,omitempty"`
	DateOrder string  `json:"dateOrder,omitempty"`
	// TimeNumbers is what the numbers in the time column stand for: "unix", "yyyymmdd" or "spreadsheet".
	TimeNumbers string `json:"timeNumbers,omitempty"`

	// file is the first file's name, and weighted says that the kinds of event have weights.
	file     string
	weighted bool
}

// CheckSame refuses a reading that differs from the one that a revision
// with the same settings recorded.
func (r Reading) CheckSame(earlier Reading, revision string) error {
	var changes, settings []string
	compare := func(what, setting, now, then string) {
		if now != "" && then != "" && heading.Key(now) != heading.Key(then) {
			changes = append(changes, fmt.Sprintf("the %s was %q and is now %q", what, then, now))
			settings = append(settings, "dataset."+setting)
		}
	}
	for role, name := range r.Columns.byRole() {
		if role != eventRole || r.weighted {
			compare(string(roles[role])+" column", "columns."+string(roles[role]), cmp.Or(*name, None), cmp.Or(*earlier.Columns.byRole()[role], None))
		}
	}
	compare("decimal mark", "decimal", r.Decimal, earlier.Decimal)
	compare("order of dates", "dateOrder", r.DateOrder, earlier.DateOrder)
	compare("form of the times", "columns.time", r.TimeNumbers, earlier.TimeNumbers)
	if len(changes) == 0 {
		return nil
	}
	return fault.New(fault.InvalidData, "%s would be read differently than for revision %s, although the settings are the same: %s; correct the export, or say what is right with %s",
		r.file, revision, strings.Join(changes, ", "), strings.Join(settings, " and "))
}
