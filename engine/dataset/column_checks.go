package dataset

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
)

var (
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
		if heading.Of(name).Role != "" || heading.IsUnrelated(name) || heading.IsOutcome(name) {
			continue
		}
		ratings := l.head.Numeric(column) && (len(l.unused()) == 1 || l.head.Every(column, ratingCell.MatchString))
		if ratings || l.head.Every(column, flagCell.MatchString) && len(sampledKinds(l.head, column)) > 1 {
			return l.invalid("column %s may say how much a user likes an item, but its name is not known; set dataset.columns.value to a column of ratings or counts, or to none, or weigh its kinds with dataset.columns.event and dataset.eventWeights",
				l.head.Labels(column))
		}
	}
	return nil
}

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
	cells := l.head.Cells(column)
	if len(cells) < enough {
		return false
	}
	next, err := strconv.Atoi(cells[0])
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
