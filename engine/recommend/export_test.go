package recommend

import (
	"kindred.dev/kindred/engine/itemindex"
	"kindred.dev/kindred/engine/model"
)

// NewWithLayout lets a small model have many tiers, quantized or not.
func NewWithLayout(m *model.Model, first, quantized int) *Recommender {
	r := New(m)
	index := itemindex.New(m.Table, r.popular().scores, itemindex.Layout{First: first, Quantized: quantized})
	r.itemIndex = func() *itemindex.Index { return index }
	return r
}
