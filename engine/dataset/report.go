package dataset

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// reason is why a row or a pair is left out. That for an item follows that for a user.
type reason int

const (
	malformed reason = iota
	noUser
	noItem
	excludedUser
	excludedItem
	unlistedEvent
	weightlessEvent
	erasedUser
	strayValue
	// From here on, the order is that of events.Reason.
	outsideWindow
	notPositive
	belowMinValue
	largeUser
	smallUser
	smallItem
	reasonCount
)

var reasons = [reasonCount]struct{ word, noun, text string }{
	malformed:       {"malformed", "malformed row", ""},
	noUser:          {"noUser", "row", " with no user"},
	noItem:          {"noItem", "row", " with no item"},
	excludedUser:    {"excludeUsers", "row", " of excluded users"},
	excludedItem:    {"exclude", "row", " of excluded items"},
	unlistedEvent:   {"unlistedEvent", "row", " whose event is not in dataset.eventWeights"},
	weightlessEvent: {"weightlessEvent", "row", " whose event weighs 0"},
	erasedUser:      {"erased", "row", " of erased users"},
	strayValue:      {"strayValue", "live event", " whose value is outside the scale"},
	outsideWindow:   {"window", "row", " older than dataset.window"},
	notPositive:     {"notPositive", "pair", " whose net count is not above 0"},
	belowMinValue:   {"minValue", "pair", " below dataset.minValue"},
	largeUser:       {"maxItemsPerUser", "pair", " of users past dataset.limits.maxItemsPerUser"},
	smallUser:       {"minItemsPerUser", "pair", " of users below dataset.limits.minItemsPerUser"},
	smallItem:       {"minUsersPerItem", "pair", " of items below dataset.limits.minUsersPerItem"},
}

func plural(count int64, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

// Count writes a number of things for a message, as in "1,024 rows".
func Count[T int | int64](count T, noun string) string {
	return humanize.Comma(int64(count)) + " " + plural(int64(count), noun)
}

func (s *Summary) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// describeFiles fills in what is known before the rows are merged.
func (s *Summary) describeFiles(files []File, l *loaded) {
	s.Files, s.Rows = len(files), l.kept()
	for _, file := range files {
		s.Bytes += file.Size
	}
	for _, count := range l.skipped {
		s.Rows += count
	}
	if l.layout == nil {
		return
	}
	head := l.layout.head
	s.Form, s.Oldest, s.Newest = head.String(), timeOf(l.stamps.lo), timeOf(l.stamps.hi)
	s.Columns, s.Reading = l.layout.columns(), l.reading
	for _, column := range l.layout.unused() {
		s.Unused = append(s.Unused, head.Label(column))
	}
	s.Warnings = head.Notes()
}

// describeSkips tells of all that was left out, and is an error if nothing else is left.
func (s *Summary) describeSkips(files []File, l *loaded) error {
	var all []string
	for why, count := range l.skipped {
		if count == 0 {
			continue
		}
		skip := Skip{Reason: reasons[why].word, Count: count, Text: plural(count, reasons[why].noun) + reasons[why].text}
		s.Skipped = append(s.Skipped, skip)
		all = append(all, humanize.Comma(count)+" "+skip.Text+l.detail(reason(why)))
		s.warn("skipped %s", all[len(all)-1])
	}
	switch {
	case s.Interactions > 0:
		return nil
	case len(all) > 0:
		return fault.New(fault.InvalidData, "nothing is left of the data set after skipping %s", strings.Join(all, "; "))
	case len(files) == 1:
		return fault.New(fault.InvalidData, "the data set is empty: %s has no rows; export it again, or check dataset.uri", files[0].Name)
	}
	return fault.New(fault.InvalidData, "the data set is empty: none of its %s has a row; export it again, or check dataset.uri", Count(len(files), "file"))
}

func (l *loaded) detail(why reason) string {
	switch why {
	case malformed:
		return ", such as " + l.bad.First
	case unlistedEvent:
		return ": " + table.QuoteAll(l.events)
	case noUser, noItem:
		if words := slices.DeleteFunc(l.blanks[why-noUser], func(id string) bool { return id == "" }); len(words) > 0 {
			return fmt.Sprintf(" (%s stands for none, unless dataset.ids is text)", table.QuoteAll(words))
		}
	}
	return ""
}

// describeWarnings tells of what was read as asked, but may not be what was meant.
func (s *Summary) describeWarnings(l *loaded, r *matrix.Interactions) error {
	o := l.options
	if s.DuplicateRows > 0 {
		how := map[Duplicates]string{Latest: "the latest counts", Sum: "they are summed", Max: "the greatest counts"}[s.Duplicates]
		s.warn("merged %s of the same user and item: %s (dataset.duplicates)", Count(s.DuplicateRows, "duplicate row"), how)
	}
	for role, ids := range [][]string{o.ExcludeUsers, o.Exclude} {
		if unmet := unmet(ids, l.excluded[role], l.ids[role].excluded); len(unmet) > 0 {
			s.warn("dataset.%s lists %s, which no row has", reasons[excludedUser+reason(role)].word, table.QuoteAll(unmet))
		}
	}
	if len(o.EventWeights) == 0 && len(l.events) > 1 {
		s.warn("the events %s all count alike; dataset.eventWeights tells them apart", table.QuoteAll(l.events))
	}
	if l.undated > 0 && l.stamps.hi > 0 {
		s.warn("%s with no time: taken to be the oldest", Count(l.undated, "row"))
	}
	if l.strayTimes > 0 {
		s.warn("%s with a time far from the others, which run from %s to %s: taken to be the oldest", Count(l.strayTimes, "row"), s.Oldest.Format(time.DateOnly), s.Newest.Format(time.DateOnly))
	}
	if l.numbering == serialDays {
		s.warn("the times are taken for a spreadsheet's day numbers, from %s to %s", s.Oldest.Format(time.DateOnly), s.Newest.Format(time.DateOnly))
	}
	return s.describeUsers(l, r)
}

func unmet(ids []string, met []bool, index map[string]int) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return met[index[id]] })
}

// describeUsers names a user with far more items than any other, as a bot has, and refuses one
// such as 0 that most likely stands for all guests.
func (s *Summary) describeUsers(l *loaded, r *matrix.Interactions) error {
	const many, ratio = 100, 10
	var giant int32
	largest, second := 0, 0
	for user := range int32(r.Users.Len()) {
		size := r.ByUser.Size(user)
		if second = max(second, min(size, largest)); size > largest {
			giant, largest = user, size
		}
	}
	if largest == 1 && s.Users >= many {
		s.warn("no user has two items, so nothing relates one item to another; is column %s the user's? dataset.columns chooses another", table.Quote(s.Columns.User))
	}
	if largest >= many && second > 0 && largest >= ratio*second {
		id := r.Users.At(giant)
		doubt := fmt.Sprintf("user %s has %s, and no other more than %d; if that is a bot or stands for guests, list it in dataset.excludeUsers", table.Quote(id), Count(largest, "item"), second)
		if (id == "-1" || strings.Trim(id, "0-") == "") && l.options.IDs != "text" {
			return l.layout.invalid("%s, or else set dataset.ids to text", doubt)
		}
		s.warn("%s", doubt)
	}
	return nil
}
