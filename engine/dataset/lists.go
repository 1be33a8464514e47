package dataset

import (
	"regexp"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset/heading"
	"kindred.dev/kindred/engine/dataset/table"
)

var (
	listName = regexp.MustCompile(`(items|products|skus|ids|list)$`)
	// bracketed is a list as JSON, Python or PostgreSQL writes it.
	bracketed = regexp.MustCompile(`^(\[[^\]]*\]|\{[^}]*,[^}]*\})$`)
	// spacedIDs tells a list with spaces from a title.
	spacedIDs = regexp.MustCompile(`^\S*\d\S*( \S*\d\S*)*$`)
)

// checkLists refuses an item column whose cells seem to be lists of items.
func (l *layout) checkLists() error {
	column := l.at[itemRole]
	cells := l.head.Cells(column)
	named := listName.MatchString(heading.Key(l.head.Label(column)))
	separators := []string{",", "|", ";"}
	if l.head.Every(column, spacedIDs.MatchString) {
		separators = []string{" "}
	}
	if !l.head.Every(column, bracketed.MatchString) && !slices.ContainsFunc(separators, func(s string) bool { return areLists(cells, s, named) }) {
		return nil
	}
	longest := slices.MaxFunc(cells, func(a, b string) int { return len(a) - len(b) })
	return l.invalid("column %s has a list on each line, such as %s; Kindred needs a row for each user and item. If that is one id, set dataset.ids to text",
		l.label(itemRole), table.Quote(longest))
}

// areLists tells lists from titles, few of which have the separator, and from
// compound ids, which all have as many parts.
func areLists(cells []string, separator string, named bool) bool {
	split, lengths, partIsCell := 0, map[int]bool{}, false
	for _, cell := range cells {
		parts := strings.Split(cell, separator)
		if lengths[len(parts)] = true; len(parts) > 1 {
			split++
			partIsCell = partIsCell || slices.ContainsFunc(parts, func(part string) bool { return part != "" && slices.Contains(cells, part) })
		}
	}
	if named {
		return 5*split >= len(cells) && split > 0
	}
	return 2*split >= len(cells) && split > 1 && (len(lengths) > 2 || partIsCell)
}
