package filter

import (
	"math/big"
	"slices"
	"sort"
	"strings"

	"kindred.dev/kindred/engine/catalog"
)

// Condition is met by an item that has one of a set of values, or if negated, none.
type Condition struct {
	field   *catalog.Field
	accepts func(code int32) bool
	// Matches are posting lists: between them, the items that have one of the values.
	Matches [][]int32
	Negated bool
}

// Holds reports whether an item meets the condition.
func (c *Condition) Holds(item int32) bool {
	return slices.ContainsFunc(c.field.Of(item), c.accepts) != c.Negated
}

// oneOf accepts the values in a list separated by bars, or the one that is the whole list.
func (a *attribute) oneOf(list string) Condition {
	if only, ok := a.Values.Find(list); ok {
		return Condition{field: a.Field, accepts: func(code int32) bool { return code == only }, Matches: [][]int32{a.items().Row(only).Index}}
	}
	codes := new(big.Int) // a set of bits
	c := Condition{field: a.Field, accepts: func(code int32) bool { return codes.Bit(int(code)) == 1 }}
	for value := range strings.SplitSeq(list, "|") {
		if code, ok := a.Values.Find(value); ok && !c.accepts(code) {
			codes.SetBit(codes, int(code), 1)
			c.Matches = append(c.Matches, a.items().Row(code).Index)
		}
	}
	return c
}

// compared accepts the numbers that stand to bound as an operator says: <, <=, > or >=.
func (a *attribute) compared(operator string, bound float64) Condition {
	n, less, equal := a.numbers(), operator[0] == '<', len(operator) == 2
	accepts := func(number float64) bool {
		return less && number < bound || equal && number == bound || !less && number > bound
	}
	cut := sort.Search(len(n.sorted), func(i int) bool { return accepts(n.sorted[i]) != less })
	matches := n.items[cut:]
	if less {
		matches = n.items[:cut]
	}
	return Condition{field: a.Field, accepts: func(code int32) bool { return accepts(n.byCode[code]) }, Matches: [][]int32{matches}}
}
