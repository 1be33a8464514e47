package model

import (
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// DataOf returns a model without a table, in which each of some interactions is one event.
// Their values count as raw.
func DataOf(r *matrix.Interactions) *Model {
	m := &Model{Interactions: r, Log: &events.Log{Offsets: r.ByUser.Offsets, Items: r.ByUser.Index, Values: r.ByUser.Values}}
	if r.Scale.Min < r.Scale.Max {
		m.Rules.Ratings = m.Rules.RatingsOf(r)
	}
	return m
}

// Data returns a model with only what m learns from.
func (m *Model) Data() *Model {
	return &Model{Interactions: m.Interactions, Rules: m.Rules, Log: m.Log, Catalog: m.Catalog}
}

// Transformed returns Data with t applied to its values, which must be raw.
func (m *Model) Transformed(t matrix.Transform) *Model {
	data := m.Data()
	data.Interactions, data.Rules.Transform = m.Interactions.Transformed(t), t
	return data
}

// Suit refuses a ranking that would give every item the same score on some data.
func (s Settings) Suit(r *matrix.Interactions) error {
	if s.Ranking != PredictionRanking || r.ByUser.Entries() == 0 { // a model of live events starts empty
		return nil
	}
	if values := matrix.ScaleOf(r.ByUser.Values); values.Min == values.Max {
		return fault.New(fault.InvalidSettings,
			"ranking %s orders items by their predicted rating, but every value in this data is %g; leave ranking (--ranking) unset, or read ratings with dataset.columns.value and dataset.values", s.Ranking, values.Min)
	}
	return nil
}
