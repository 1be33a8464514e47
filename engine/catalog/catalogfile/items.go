package catalogfile

import (
	"regexp"
	"slices"
	"strings"

	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parse"
)

// newItems numbers the catalogue's items that the data set lacks, from the end of its own, as they are met.
type newItems struct {
	known, excluded matrix.IDs
	index           map[string]int32
	ids             []string
}

// add returns an id's number, or -1 if it can be no item's.
func (n *newItems) add(id string) int32 {
	// A data frame's ".0" goes as it does in a data set, unless the data set has kept it.
	if matrix.IsDotted(id) && (n.known.Len() == 0 || !matrix.IsDotted(n.known.At(0))) {
		id = strings.TrimSuffix(id, ".0")
	}
	if item, found := n.index[id]; found {
		return item
	}
	if _, excluded := n.excluded.Lookup(id); excluded || !canBeItem(id) {
		return -1
	}
	n.index[id], n.ids = int32(n.known.Len()+len(n.ids)), append(n.ids, id)
	return n.index[id]
}

// totalRow starts the last row of a spreadsheet.
var totalRow = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|summe|gesamt):?$`)

// canBeItem keeps a stray cell from being recommended as an unsold item.
func canBeItem(id string) bool {
	return !isBlank(strings.TrimSpace(id)) && parse.IDRules{}.CheckForm(id) == nil && !totalRow.MatchString(id)
}

// union returns the known and the new ids together, and the number that each has had so far.
func (n *newItems) union() (all matrix.IDs, order []int32) {
	ids := make([]string, n.known.Len())
	for item := range ids {
		ids[item] = n.known.At(int32(item))
	}
	all, ranks := dataset.Rank(slices.Concat(ids, n.ids))
	order = make([]int32, len(ranks))
	for number, rank := range ranks {
		order[rank] = int32(number)
	}
	return all, order
}
