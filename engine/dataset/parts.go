package dataset

import (
	"slices"
	"strconv"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
)

// findPartLayout is findLayout for a file that may have columns from its folders' names.
// Those take their roles by name, even where the file's own take theirs by position.
func findPartLayout(head *table.Head, given Columns) (*layout, error) {
	if head.Names != nil || head.Stored == head.Width {
		return findLayout(head, given)
	}
	own, fromFolders := *head, map[int]int{}
	own.Width = head.Stored
	for role, name := range given.byRole() {
		column, err := heading.Guess(head, section, roles[role], nil)
		if role == eventRole && column == heading.Absent && head.Stored <= valueRole {
			column = slices.IndexFunc(heading.Names(head), heading.IsOutcome)
		}
		if *name != "" {
			column, err = heading.Find(head, *name), nil
		}
		if err != nil {
			return nil, err
		}
		if column < head.Stored || *name == "" && role == timeRole && head.Stored > timeRole {
			continue
		}
		if role <= itemRole || *name == "" && role == valueRole && head.Stored > valueRole {
			return nil, (&layout{head: head}).invalid("the folder's %s may be the %s, but the file has no header that says what its own columns are; export it with one, or give positions in dataset.columns",
				head.Labels(column), roles[role])
		}
		fromFolders[role], *name = column, None
	}
	l, err := findLayout(&own, given)
	if err != nil {
		return nil, err
	}
	l.head = head
	for role, column := range fromFolders {
		l.at[role] = column
	}
	return l, nil
}

// follow gives the roles in a later file, which must have the first file's columns by name.
func (l *layout) follow(head *table.Head, o Options) (*layout, error) {
	next, given := &layout{head: head, at: l.at}, o.Columns
	if slices.Equal(head.Names, l.head.Names) && head.Width == l.head.Width {
		return next, nil
	}
	differs := func(how string) error {
		return next.invalid("the columns are %s, but those of %s are %s, so %s; give only the parts of one table as dataset.uri, or choose in dataset.columns those that they share (none leaves a role out)",
			head.Labels(), l.head.File, l.head.Labels(), how)
	}
	if isExport(head) != isExport(l.head) {
		return nil, differs("one holds recommendations, as Kindred exports them")
	}
	for role, name := range given.byRole() {
		if l.has(role) && l.head.Names != nil && head.Names != nil {
			column := heading.Find(head, l.head.Label(l.at[role]))
			if column != heading.Absent {
				*name = strconv.Itoa(column + 1)
			} else if *name == "" && !hasSynonym(head, l.head.Label(l.at[role])) {
				return nil, differs("they differ in their " + string(roles[role]))
			}
		}
	}
	next, err := findPartLayout(head, given)
	if err == nil && head.Names != nil {
		err = next.findOutcome(o)
	}
	if err != nil {
		return nil, err
	}
	if next.at[clockRole] = heading.Absent; l.has(clockRole) {
		next.at[clockRole] = heading.Find(head, l.head.Label(l.at[clockRole]))
	}
	for role := range roles {
		if l.has(role) != next.has(role) || role == valueRole && l.counts() != next.counts() {
			return nil, differs("they differ in their " + string(roles[role]))
		}
	}
	return next, nil
}

// hasSynonym reports whether a file has a column that surely means what a name does, as "customer" does "user_id".
func hasSynonym(head *table.Head, name string) bool {
	want := heading.Of(name)
	return slices.ContainsFunc(head.Names, func(other string) bool {
		got := heading.Of(other)
		return got.Role == want.Role && (got.IsSure() && want.IsSure() || got.Role == heading.Time)
	})
}

// isExport reports whether a file has the columns of an export of recommendations.
func isExport(head *table.Head) bool {
	return !slices.ContainsFunc([]string{"score", "source", "rank"}, func(name string) bool { return !slices.Contains(head.Names, name) })
}

// checkHeader refuses a row whose user and item are the names of such columns, as where
// another table was appended. The table package finds the headers that reuse the file's own names.
func (w *worker) checkHeader(row int) error {
	if w.batch.Head.Form != table.Delimited {
		return nil
	}
	var cells []string
	var named []heading.Role
	for _, role := range []int{userRole, itemRole} {
		cell := w.batch.Columns[w.slots[role]].Cell(row)
		if slices.ContainsFunc(cell, func(c byte) bool { return c-'0' <= 9 }) {
			return nil
		}
		cells, named = append(cells, string(cell)), append(named, heading.Of(view(cell)).Role)
	}
	isOwn := func(cell string) bool { return heading.Find(w.batch.Head, cell) != heading.Absent }
	isSure := func(cell string) bool { m := heading.Of(cell); return m.IsSureID(m.Role) || isOwn(cell) }
	if slices.Contains(named, heading.User) && slices.Contains(named, heading.Item) && slices.ContainsFunc(cells, isSure) {
		return table.OtherHeader(w.batch.Where(row), cells, section)
	}
	return nil
}
