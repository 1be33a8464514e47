package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/parse"
)

// section comes before the names of settings in messages.
const section = "dataset"

// The roles of columns. The first four are in the order of a file with no header.
const (
	userRole = iota
	itemRole
	valueRole
	timeRole
	eventRole
	// clockRole is the time of day, where that has a column beside the date's.
	clockRole
	roleCount
)

var roles = [roleCount]heading.Role{heading.User, heading.Item, heading.Value, heading.Time, heading.Event, heading.Time}

func (c *Columns) byRole() [clockRole]*string {
	return [clockRole]*string{&c.User, &c.Item, &c.Value, &c.Time, &c.Event}
}

// layout is where a file keeps each role.
type layout struct {
	head *table.Head
	at   [roleCount]int
	// guessedUser says that only its position, or a name such as "order", suggests the user's column.
	guessedUser bool
	// byOrder says that the roles were given by position.
	byOrder bool
}

func (l *layout) has(role int) bool { return l.at[role] != heading.Absent }

// chosen lists the columns to read, in the order of their roles.
func (l *layout) chosen() []int {
	return slices.DeleteFunc(slices.Clone(l.at[:]), func(column int) bool { return column == heading.Absent })
}

// slot is the place of a role's column in a batch.
func (l *layout) slot(role int) int { return slices.Index(l.chosen(), l.at[role]) }

func (l *layout) unused() (columns []int) {
	for column := range l.head.Width {
		if !slices.Contains(l.at[:], column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// counts reports whether the value's column is named as a count.
func (l *layout) counts() bool {
	return l.has(valueRole) && heading.Of(l.head.Label(l.at[valueRole])).Count
}

// rated reports whether the rows have ratings, which say for themselves what a user thinks.
func (l *layout) rated() bool { return l.has(valueRole) && !l.counts() }

// columns names the column of each role.
func (l *layout) columns() (c Columns) {
	for role, name := range c.byRole() {
		if l.has(role) {
			*name = l.head.Label(l.at[role])
		}
	}
	return c
}

// label names a role's column for a message.
func (l *layout) label(role int) string { return l.head.Labels(l.at[role]) }

// findLayout gives the roles in the first file, or in one that is read on its own.
func findLayout(head *table.Head, given Columns) (*layout, error) {
	l := &layout{head: head}
	l.at[clockRole] = heading.Absent
	var open []int
	for role, name := range given.byRole() {
		l.at[role] = heading.Absent
		if *name == "" {
			open = append(open, role)
		} else if *name != None {
			column, err := heading.Chosen(head, section+".columns."+string(roles[role]), *name)
			if err != nil {
				return nil, err
			}
			if other := slices.Index(l.at[:role], column); other >= 0 {
				return nil, fault.New(fault.InvalidSettings, "dataset.columns gives column %s to both the %s and the %s", head.Labels(column), roles[other], roles[role])
			}
			l.at[role] = column
		}
	}
	known := func(name string) bool { return heading.Of(name).Role != "" }
	if head.Names == nil || head.Form == table.Delimited && given == (Columns{}) && !slices.ContainsFunc(head.Names, known) {
		return l, l.byPosition(open)
	}
	return l, l.byName(open, given)
}

func (l *layout) byName(open []int, given Columns) (err error) {
	clocks := slices.DeleteFunc(l.unused(), func(column int) bool {
		return heading.Of(l.head.Names[column]).Role == "" || !l.head.Every(column, timeOfDay.MatchString)
	})
	for _, role := range open {
		if l.at[role], err = heading.Guess(l.head, section, roles[role], slices.Concat(l.at[:], clocks)); err != nil {
			return err
		}
	}
	l.findClock(clocks)
	if titles := heading.Candidates(l.head.Names, heading.Title, l.at[:]); !l.has(itemRole) && len(titles) == 1 {
		l.at[itemRole] = titles[0]
	}
	for _, role := range []int{userRole, itemRole} {
		if !l.has(role) {
			return l.invalid("no column is named as the %s; choose one of %s with dataset.columns.%[1]s", roles[role], l.head.Labels())
		}
	}
	l.guessedUser = given.User == "" && !heading.Of(l.head.Names[l.at[userRole]]).IsSure()
	return nil
}

var timeOfDay = regexp.MustCompile(`^\d\d?:\d\d`)

// findClock pairs a column such as "Order Date" with "Order Time".
func (l *layout) findClock(clocks []int) {
	if !l.has(timeRole) {
		return
	}
	stem, isDate := strings.CutSuffix(heading.Key(l.head.Names[l.at[timeRole]]), "date")
	if clock := heading.Find(l.head, stem+"time"); isDate && slices.Contains(clocks, clock) {
		l.at[clockRole] = clock
	}
}

// byPosition takes user, item, value and time in that order. A role whose place
// was given to another takes that one's place.
func (l *layout) byPosition(open []int) error {
	head := l.head
	if head.Width > eventRole {
		if l.has(userRole) && l.has(itemRole) {
			return nil
		}
		return l.invalid("there are %d columns, and no header that says what they hold; give their positions in dataset.columns, as in user=1, item=2, value=3. If each line is a list, Kindred needs a row for each user and item instead", head.Width)
	}
	l.byOrder, l.guessedUser = true, slices.Contains(open, userRole) && slices.Contains(open, itemRole)
	if l.guessedUser && head.Names != nil && head.Names[0] == "" {
		return l.invalid("column 1 has no name, like a data frame's index, and the other names in %s are not known; %s", head.Labels(), pastIndex)
	}
	given := l.at
	for _, role := range open {
		column := role
		for column != eventRole && slices.Contains(given[:], column) {
			column = slices.Index(given[:], column)
		}
		if column < head.Width {
			l.at[role] = column
		}
	}
	if !l.has(userRole) || !l.has(itemRole) {
		return l.invalid("no column is left for the user or the item; give both in dataset.columns")
	}
	if column := l.at[valueRole]; l.has(valueRole) && slices.Contains(open, valueRole) && head.Every(column, looksLikeTime) {
		return l.invalid("column %d holds times such as %s, where ratings are expected; set dataset.columns.time to %[1]d, or if they are values, dataset.columns.value",
			column+1, table.Quote(head.Cells(column)[0]))
	}
	// What comes before the ids is most often an index.
	if l.at[valueRole] == 0 && slices.Contains(open, valueRole) {
		return l.invalid("column 1 may hold values or row numbers; set dataset.columns.value to the position of the ratings, or to none")
	}
	if l.at[timeRole] == 0 && slices.Contains(open, timeRole) && !head.Every(0, looksLikeTime) {
		l.at[timeRole] = heading.Absent
	}
	return nil
}

const pastIndex = "give the positions in dataset.columns, as in user=2, item=3, value=4"

func looksLikeTime(cell string) bool {
	if number, err := strconv.ParseFloat(cell, 64); err == nil {
		return number >= firstCompactDate
	}
	_, _, err := parse.Date([]byte(cell), "")
	return err == nil
}

func (l *layout) invalid(format string, args ...any) error {
	return fault.New(fault.InvalidData, "%s: %s", l.head.Where(), fmt.Sprintf(format, args...))
}
