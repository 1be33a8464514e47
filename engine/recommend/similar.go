package recommend

import (
	"slices"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/selection"
)

// Similar lists the nearest items (ItemMode) or users (UserMode) to row i. They
// are the table's row in the model's own mode, where learned weights may be
// negative, and are found on demand in the other. Popular items fill up a list of items.
func (r *Recommender) Similar(mode matrix.Mode, i int32, o Options) ([]Result, error) {
	if mode == matrix.ItemMode && r.isPrivate(i) {
		return r.listRow(mode, i, Neighbours, matrix.Row{}, true, o)
	}
	if mode == r.model.Settings.Mode {
		return r.listRow(mode, i, Neighbours, r.model.Table.Row(i), true, o)
	}
	finder, err := r.model.Finder(mode)
	if err != nil {
		return nil, err
	}
	return r.listRow(mode, i, Neighbours, finder.Nearest(r.stored(mode, i), r.model.Settings.K), true, o)
}

// Relation is a way in which items are similar.
type Relation string

// The relations. The empty one is Together or, for an item that has no such neighbours, Alike.
const (
	ByTogether Relation = "together"
	ByNext     Relation = "next"
	ByAlike    Relation = "alike"
)

// SimilarItems lists the items that are had together with an item, that come next after it, or that are like it.
func (r *Recommender) SimilarItems(item int32, by Relation, o Options) ([]Result, error) {
	var tables [blend.Tables]*matrix.CSR
	if r.model.Blend != nil {
		tables = r.model.Blend.Tables
	}
	if by == "" && (tables[blend.Alike] != nil || r.moreAlike != nil) && !r.hasNeighbours(item) {
		by = ByAlike
	}
	switch {
	case by == "" || by == ByTogether:
		return r.Similar(matrix.ItemMode, item, o)
	case by == ByNext && tables[blend.Next] != nil:
		return r.listRow(matrix.ItemMode, item, Neighbours, tables[blend.Next].Row(item), true, o)
	case by == ByAlike && (tables[blend.Alike] != nil || r.moreAlike != nil):
		return r.listRow(matrix.ItemMode, item, Alike, joinRows(item, tables[blend.Alike], r.moreAlike), false, o)
	case by == ByNext:
		return nil, fault.New(fault.InvalidSettings, "this model cannot tell what comes next: that needs a data set with times, and ranking: blend")
	case by == ByAlike:
		return nil, fault.New(fault.InvalidSettings, "this model cannot tell which items are alike: that needs a catalogue, and ranking: blend")
	}
	return nil, invalid("by", "%q is none of together, next and alike", by)
}

// joinRows returns an item's entries in those of some tables that are not nil.
func joinRows(item int32, tables ...*matrix.CSR) (joined matrix.Row) {
	for _, table := range tables {
		if table != nil {
			row := table.Row(item)
			joined = matrix.Row{Index: slices.Concat(joined.Index, row.Index), Values: slices.Concat(joined.Values, row.Values)}
		}
	}
	return joined
}

// SimilarUsers is Similar for a user whose history may have grown since the build.
func (r *Recommender) SimilarUsers(user User, o Options) ([]Result, error) {
	if r.isStored(user.Query) {
		return r.Similar(matrix.UserMode, user.Self, o)
	}
	finder, err := r.model.Finder(matrix.UserMode)
	if err != nil {
		return nil, err
	}
	return r.listRow(matrix.UserMode, user.Self, Neighbours, finder.Nearest(user.Query, r.model.Settings.K), true, o)
}

func (r *Recommender) hasNeighbours(item int32) bool {
	if r.itemMode() && r.model.Table.Size(item) == 0 {
		return false
	}
	return r.model.Interactions.ByItem().Size(item) > 0 && !r.isPrivate(item)
}

// Signed is Similar over every row whose similarity to row i is defined, zero and negative ones too.
func (r *Recommender) Signed(mode matrix.Mode, i int32, o Options) ([]Result, error) {
	finder, err := r.model.Finder(mode)
	if err != nil {
		return nil, err
	}
	var all matrix.Row
	finder.Scan(r.stored(mode, i), func(row int32, s float32) {
		all.Index, all.Values = append(all.Index, row), append(all.Values, s)
	})
	return r.listRow(mode, i, Neighbours, all, false, o)
}

func (r *Recommender) stored(mode matrix.Mode, i int32) neighbours.Query {
	return neighbours.Query{Self: i, Row: r.model.Interactions.Rows(mode).Row(i)}
}

func (r *Recommender) listRow(mode matrix.Mode, i int32, source Source, row matrix.Row, bestFirst bool, o Options) ([]Result, error) {
	corpus := r.items
	if mode == matrix.UserMode {
		corpus = r.users
	}
	list, err := corpus.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	if i != neighbours.NoRow {
		list.close(i)
	}
	list.fill(source, func(s *selection.Selection) { s.OfferRow(row, bestFirst) })
	if corpus == r.items && !o.NoFallback {
		r.popular().fill(list)
	}
	return list.page(), nil
}

// Audience lists the users for whom an item scores highest under ranking by
// sum, but for those who have seen it.
func (r *Recommender) Audience(item int32, o Options) ([]Result, error) {
	list, err := r.users.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	byItem := r.model.Interactions.ByItem()
	list.excludeSeen(r.seenBy().Row(item).Index)
	list.fill(Neighbours, func(s *selection.Selection) {
		if r.itemMode() {
			s.OfferSum(r.model.Table.Row(item), byItem)
		} else {
			s.OfferSum(byItem.Row(item), r.model.Reverse())
		}
	})
	return list.page(), nil
}

func seenByItem(data *matrix.Interactions) *matrix.CSR {
	if data.Seen == nil {
		return data.ByItem()
	}
	seen := matrix.CSR{Width: data.Items.Len(), Offsets: data.Seen.Offsets, Index: data.Seen.Index, Values: make([]float32, len(data.Seen.Index))}
	return seen.Transpose()
}
