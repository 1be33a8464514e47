package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/fault"
)

// Reading records what a data set's columns and cells were taken to mean, by the names
// of the settings that could say so, such as "columns.user" and "dateOrder". It lacks
// the formats that no cell showed, and the event's column unless its kinds matter.
type Reading map[string]string

// timeNumbers is the key of the time column's numbering, which has no setting.
const timeNumbers = "timeNumbers"

// newReading describes a pass over the files, whose cells had the given formats.
func (l *loaded) newReading(decimal, dateOrder string) Reading {
	r := Reading{"decimal": decimal, "dateOrder": dateOrder}
	columns := l.layout.columns()
	for role, name := range columns.byRole() {
		if role != eventRole || len(l.options.EventWeights)+len(l.options.SeenEvents) > 0 {
			r["columns."+string(roles[role])] = cmp.Or(*name, None)
		}
	}
	if l.numberings != [numberingCount]int64{} {
		r[timeNumbers] = numberingNames[l.numbering]
	}
	maps.DeleteFunc(r, func(_, value string) bool { return value == "" })
	return r
}

// CheckSame refuses a reading of the data at uri that differs from the one that
// a revision with the same settings recorded.
func (r Reading) CheckSame(earlier Reading, uri, revision string) error {
	var changes, settings []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if was, recorded := earlier[name]; recorded && heading.Key(was) != heading.Key(r[name]) {
			changes = append(changes, fmt.Sprintf("%s was %q and is now %q", name, was, r[name]))
			settings = append(settings, "dataset."+strings.Replace(name, timeNumbers, "columns.time", 1))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return fault.New(fault.InvalidData, "%s would not be read as it was for revision %s, although the settings are the same: %s; correct the export, or say what is right with %s",
		uri, revision, strings.Join(changes, ", "), strings.Join(settings, " and "))
}
