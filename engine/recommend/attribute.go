package recommend

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parse"
)

// attribute is a field of the catalogue, with indexes that are made on first use.
type attribute struct {
	*catalog.Field
	// items has a row for each value: the items that have it.
	items   func() *matrix.CSR
	numbers func() *numbers
}

// numbers is a field read as numbers.
type numbers struct {
	// byCode is NaN for other text, which so fails every comparison.
	byCode []float64
	// sorted holds each number of each item in ascending order, and items its item.
	sorted []float64
	items  []int32
}

func newAttribute(field *catalog.Field) *attribute {
	a := &attribute{Field: field}
	a.items = sync.OnceValue(func() *matrix.CSR {
		codes := matrix.CSR{Width: field.Values.Len(), Offsets: field.Offsets, Index: field.Codes, Values: make([]float32, len(field.Codes))}
		return codes.Transpose()
	})
	a.numbers = sync.OnceValue(a.readNumbers)
	return a
}

func (a *attribute) readNumbers() *numbers {
	texts := make([]string, a.Values.Len())
	for code := range texts {
		texts[code] = a.Values.At(int32(code))
	}
	n := &numbers{byCode: parse.Numbers(texts)}
	var codes []int32
	for code, number := range n.byCode {
		if !math.IsNaN(number) {
			codes = append(codes, int32(code))
		}
	}
	slices.SortFunc(codes, func(x, y int32) int { return cmp.Compare(n.byCode[x], n.byCode[y]) })
	for _, code := range codes {
		for _, item := range a.items().Row(code).Index {
			n.sorted, n.items = append(n.sorted, n.byCode[code]), append(n.items, item)
		}
	}
	return n
}

// condition is met by an item that has one of a set of values, or if negated, none.
type condition struct {
	field   *catalog.Field
	accepts func(code int32) bool
	// matches are lists of the items that have one of the values.
	matches [][]int32
	negated bool
}

func (c *condition) holds(item int32) bool {
	return slices.ContainsFunc(c.field.Of(item), c.accepts) != c.negated
}

// oneOf accepts the values in a list separated by bars, or the one that is the whole list.
func (a *attribute) oneOf(list string) condition {
	if only, ok := a.Values.Find(list); ok {
		return condition{field: a.Field, accepts: func(code int32) bool { return code == only }, matches: [][]int32{a.items().Row(only).Index}}
	}
	codes := newBitset(a.Values.Len())
	c := condition{field: a.Field, accepts: codes.has}
	for value := range strings.SplitSeq(list, "|") {
		if code, ok := a.Values.Find(value); ok && !codes.has(code) {
			codes.add(code)
			c.matches = append(c.matches, a.items().Row(code).Index)
		}
	}
	return c
}

// compared accepts the numbers that stand to bound as an operator says: <, <=, > or >=.
func (a *attribute) compared(operator string, bound float64) condition {
	n, less, equal := a.numbers(), operator[0] == '<', len(operator) == 2
	accepts := func(number float64) bool {
		return less && number < bound || equal && number == bound || !less && number > bound
	}
	cut := sort.Search(len(n.sorted), func(i int) bool { return accepts(n.sorted[i]) != less })
	matches := n.items[cut:]
	if less {
		matches = n.items[:cut]
	}
	return condition{field: a.Field, accepts: func(code int32) bool { return accepts(n.byCode[code]) }, matches: [][]int32{matches}}
}
