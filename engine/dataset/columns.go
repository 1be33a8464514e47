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
	// byPlace says that only its position suggests the user's column.
	byPlace bool
	// notes tell of guesses.
	notes []string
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
	clocks := slices.DeleteFunc(l.unused(), func(column int) bool { return !l.head.Every(column, timeOfDay.MatchString) })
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
		if l.has(role) {
			continue
		}
		rest := l.unused()
		if len(rest) != 1 || !l.has(userRole+itemRole-role) || l.head.Names[rest[0]] == "" {
			return l.invalid("no column is named as the %s; choose one of %s with dataset.columns.%[1]s", roles[role], l.head.Labels())
		}
		l.at[role] = rest[0]
		l.notes = append(l.notes, fmt.Sprintf("column %s is taken for the %s, as the only one left; dataset.columns.%[2]s chooses another", l.head.Labels(rest[0]), roles[role]))
	}
	if l.has(valueRole) || given.Value == None {
		return nil
	}
	// Ratings under a name that is not known must not pass for bare events.
	numbers := slices.DeleteFunc(l.unused(), func(column int) bool {
		name := l.head.Names[column]
		numeric := l.head.Numeric(column) || l.head.Every(column, truth.MatchString)
		return !numeric || heading.Of(name).Role != "" || heading.IsAside(name)
	})
	const advice = "set dataset.columns.value to a column of ratings or counts, or to none"
	switch {
	case len(numbers) == 1 && len(l.unused()) == 1 && given == (Columns{}):
		return l.invalid("column %s holds numbers, but its name does not say what they are; %s", l.head.Labels(numbers...), advice)
	case len(numbers) > 0:
		l.notes = append(l.notes, fmt.Sprintf("the numbers in %s are not used, so each row is a bare event; %s", l.head.Labels(numbers...), advice))
	}
	return nil
}

var (
	timeOfDay = regexp.MustCompile(`^\d\d?:\d\d`)
	// truth is read as 1 or 0.
	truth = regexp.MustCompile(`(?i)^(true|false)$`)
)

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
		return l.invalid("there are %d columns, and no header that says what they hold; give their positions in dataset.columns, as in user=1, item=2, value=3", head.Width)
	}
	l.byPlace = slices.Contains(open, userRole) && slices.Contains(open, itemRole)
	if l.byPlace && head.Names != nil && head.Names[0] == "" {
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
			column+1, table.Quote(head.Sample[0][column]))
	}
	// What comes before the ids is most often an index.
	if l.at[valueRole] == 0 && slices.Contains(open, valueRole) {
		return l.invalid("column 1 may hold values or row numbers; set dataset.columns.value to the position of the ratings, or to none")
	}
	if l.at[timeRole] == 0 && slices.Contains(open, timeRole) && !head.Every(0, looksLikeTime) {
		l.at[timeRole] = heading.Absent
	}
	if head.Names != nil {
		l.notes = append(l.notes, fmt.Sprintf("the names %s are not known, so they are taken as %v in that order; dataset.columns chooses otherwise", head.Labels(), roles[:head.Width]))
	}
	return nil
}

const pastIndex = "give the positions in dataset.columns, as in user=2, item=3, value=4"

// checkUsers refuses row numbers that were taken for users, as they are where a
// data frame is saved with its index and no header.
func (l *layout) checkUsers(users int, rows int64) error {
	const enough = 10
	if !l.byPlace || l.head.Width <= valueRole || users < enough || int64(users) < rows {
		return nil
	}
	return l.invalid("column 1 differs in every row, so it seems to hold row numbers and not users; %s, or user=1 if they are users", pastIndex)
}

// checkLate refuses a JSON key that would have taken a role, had it been seen in time.
func (l *layout) checkLate(b *table.Batch, given Columns) error {
	for _, key := range b.Late {
		meaning := heading.Of(key.Name)
		role := slices.Index(roles[:], meaning.Role)
		if role < 0 || *given.byRole()[role] != "" {
			continue
		}
		current := None
		if l.has(role) {
			current = l.head.Label(l.at[role])
		}
		if meaning.Strength > heading.Of(current).Strength {
			return fault.New(fault.InvalidData, "%s: the key %s may hold the %s, but the file's first rows lack it; add it to the first row (null will do), or set dataset.columns.%[3]s to %[4]s",
				b.Where(key.Row), table.Quote(key.Name), meaning.Role, current)
		}
	}
	return nil
}

func looksLikeTime(cell string) bool {
	if number, err := strconv.ParseFloat(cell, 64); err == nil {
		return number >= firstCompactDate
	}
	_, _, err := parse.Date([]byte(cell), "")
	return err == nil
}

// follow gives the roles in a later file, which must have those of the first.
func (l *layout) follow(head *table.Head, given Columns) (*layout, error) {
	next := &layout{head: head, at: l.at}
	if slices.Equal(head.Names, l.head.Names) && head.Width == l.head.Width {
		return next, nil
	}
	for role, name := range given.byRole() {
		if l.has(role) && l.head.Names != nil && head.Names != nil {
			if column := heading.Find(head, l.head.Label(l.at[role])); column != heading.Absent {
				*name = strconv.Itoa(column + 1)
			}
		}
	}
	next, err := findLayout(head, given)
	if err != nil {
		return nil, err
	}
	for _, role := range []int{eventRole, clockRole} {
		if !l.has(role) {
			next.at[role] = heading.Absent
		}
	}
	if l.has(clockRole) {
		next.at[clockRole] = heading.Find(head, l.head.Label(l.at[clockRole]))
	}
	for role := range roles {
		if l.has(role) != next.has(role) || role == valueRole && l.counts() != next.counts() {
			return nil, next.invalid("the columns are %s, but those of %s are %s, so they differ in their %s; move one file away, or set dataset.columns.%[4]s to none",
				head.Labels(), l.head.File, l.head.Labels(), roles[role])
		}
	}
	return next, nil
}

func (l *layout) invalid(format string, args ...any) error {
	return fault.New(fault.InvalidData, "%s: %s", l.head.Where(), fmt.Sprintf(format, args...))
}
