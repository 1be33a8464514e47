package recommend

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/selection"
)

// Similar lists the nearest items (ItemMode) or users (UserMode) to row i. They
// are the table's row in the model's own mode, where learned weights may be
// negative, and are found on demand in the other. Popular items fill up a list of items.
func (r *Recommender) Similar(mode matrix.Mode, i int32, o Options) ([]Result, error) {
	if mode == matrix.ItemMode && r.isPrivate(i) {
		return r.listRow(mode, i, matrix.Row{}, true, o)
	}
	if mode == r.model.Settings.Mode {
		return r.listRow(mode, i, r.model.Table.Row(i), true, o)
	}
	finder, err := r.model.Finder(mode)
	if err != nil {
		return nil, err
	}
	return r.listRow(mode, i, finder.Nearest(r.stored(mode, i), r.model.Settings.K), true, o)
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
	return r.listRow(mode, i, all, false, o)
}

func (r *Recommender) stored(mode matrix.Mode, i int32) neighbours.Query {
	return neighbours.Query{Self: i, Row: r.model.Interactions.Rows(mode).Row(i)}
}

func (r *Recommender) listRow(mode matrix.Mode, i int32, row matrix.Row, bestFirst bool, o Options) ([]Result, error) {
	corpus := r.items
	if mode == matrix.UserMode {
		corpus = r.users
	}
	list, err := corpus.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	list.Open.Remove(i)
	list.fill(Neighbours, func(s *selection.Selection) { s.OfferRow(row, bestFirst) })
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
