package filter

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/matrix"
)

// attribute is a field of the catalogue, with indexes that are made on first use.
type attribute struct {
	*catalog.Field
	// items has a row for each value: the items that have it.
	items   func() *matrix.CSR
	numbers func() *numbers
}

// numbers is a field read as numbers, or as dates in Unix seconds.
type numbers struct {
	kind catalog.Kind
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
	q := a.Quantities()
	n := &numbers{kind: q.Kind, byCode: q.Values}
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
