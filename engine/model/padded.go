package model

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// Padded returns m with room for more items, which have no users and no neighbours. It shares
// m's entries. The new items' ids are empty, so the result's must not be searched.
func (m *Model) Padded(room int) *Model {
	r := m.Interactions
	users, items := r.Users.Len(), r.Items.Len()+room
	padded := &Model{Settings: m.Settings, Rules: m.Rules, Log: m.Log, Table: m.Table, Catalog: m.Catalog.With(items, nil)}
	padded.Interactions = &matrix.Interactions{
		Users: r.Users, Items: matrix.IDs{Text: r.Items.Text, Offsets: matrix.PadOffsets(r.Items.Offsets, items)},
		ByUser: r.ByUser.Padded(users, items), Seen: r.Seen, Scale: r.Scale, Transform: r.Transform,
	}
	padded.Interactions.SetByItem(r.ByItem().Padded(items, users))
	if r.Trend != nil {
		padded.Interactions.Trend = slices.Concat(r.Trend, make([]float32, room))
	}
	if m.Settings.Mode != matrix.UserMode {
		padded.Table = m.Table.Padded(items, items)
	}
	if m.Blend != nil {
		padded.Blend = m.Blend.Padded(padded.Interactions.ByItem())
	}
	return padded
}
