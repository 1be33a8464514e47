package dataset

import (
	"cmp"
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
		if !l.has(role) {
			return l.invalid("no column is named as the %s; choose one of %s with dataset.columns.%[1]s", roles[role], l.head.Labels())
		}
	}
	l.guessedUser = given.User == "" && !heading.Of(l.head.Names[l.at[userRole]]).IsSure()
	return nil
}

var (
	timeOfDay = regexp.MustCompile(`^\d\d?:\d\d`)
	// ratingCell is a number from -10 to 10.
	ratingCell = regexp.MustCompile(`^-?(10|\d)([.,]\d+)?$`)
	// placeholderName is what tools call a column that has no name.
	placeholderName = regexp.MustCompile(`(?i)^(v|x|_?c|col|column|field|var|f)?[ _]?\d+_?$`)
)

// confirm finds the outcome's column in the first file, and refuses a layout that is in doubt.
func (l *layout) confirm(o Options) error {
	head := l.head
	switch {
	case head.Names == nil:
		numbered := []string{"0", "1", "2", "3"}
		if o.Header == nil && len(head.Sample) > 0 && (slices.Equal(head.Sample[0], numbered) || slices.Equal(head.Sample[0], numbered[:3])) {
			return l.invalid("this row may be data, or a data frame's column numbers; set dataset.header to true or false")
		}
	case l.byOrder && o.Header == nil && slices.ContainsFunc(head.Names, func(name string) bool { return !placeholderName.MatchString(name) }):
		return l.invalid("the names %s are not known; say what they hold with dataset.columns, as in user=1, item=2, value=3", head.Labels())
	default:
		if err := cmp.Or(l.findOutcome(o), l.checkUnusedNumbers(o.Columns)); err != nil {
			return err
		}
	}
	if o.IDs == "text" {
		return nil
	}
	return l.checkLists()
}

// checkUnusedNumbers keeps ratings or flags under an unknown name from passing for bare events.
func (l *layout) checkUnusedNumbers(given Columns) error {
	if l.has(valueRole) || given != (Columns{}) {
		return nil
	}
	for _, column := range l.unused() {
		name := l.head.Names[column]
		if heading.Of(name).Role != "" || heading.IsAside(name) || heading.IsOutcome(name) {
			continue
		}
		// Parquet has no sample, so any of its numbers could be ratings.
		ratings := l.head.Numeric(column) && (len(l.unused()) == 1 || l.head.Form == table.Parquet || l.head.Every(column, ratingCell.MatchString))
		if ratings || l.head.Every(column, flagCell.MatchString) && len(sampledKinds(l.head, column)) > 1 {
			return l.invalid("column %s may say how much a user likes an item, but its name is not known; set dataset.columns.value to a column of ratings or counts, or to none, or weigh its kinds with dataset.columns.event and dataset.eventWeights",
				l.head.Labels(column))
		}
	}
	return nil
}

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
			column+1, table.Quote(head.Sample[0][column]))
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

// checkUsers refuses row numbers that were taken for users, as they are where a
// data frame is saved with its index and no header. Each file may start its own.
func (l *layout) checkUsers(users, rows int64, files int) error {
	const enough = 10
	if !l.guessedUser || l.head.Width <= valueRole {
		return nil
	}
	unique := rows - maxStrays(rows)
	if users >= max(enough, unique) || users*int64(files) >= unique && l.countsUp(l.at[userRole]) {
		return l.invalid("column %s differs in every row, so it seems to hold row numbers and not users; %s, or user=%d if they are users", l.label(userRole), pastIndex, l.at[userRole]+1)
	}
	return nil
}

// countsUp reports whether a column's first rows hold consecutive numbers.
func (l *layout) countsUp(column int) bool {
	const enough = 5
	if len(l.head.Sample) < enough {
		return false
	}
	next, err := strconv.Atoi(l.head.Sample[0][column])
	return err == nil && l.head.Every(column, func(cell string) bool { next++; return cell == strconv.Itoa(next-1) })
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

func (l *layout) invalid(format string, args ...any) error {
	return fault.New(fault.InvalidData, "%s: %s", l.head.Where(), fmt.Sprintf(format, args...))
}
