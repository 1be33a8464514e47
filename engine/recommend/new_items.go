package recommend

import (
	"slices"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
)

// newItemsOf returns the items that have few or no users.
func newItemsOf(data *matrix.Interactions) selection.Bitset {
	set := selection.NewBitset(data.Items.Len())
	for item, isNew := range blend.NewItems(data.Items.Len(), data.ByItem().Size) {
		if isNew {
			set.Add(int32(item))
		}
	}
	return set
}

// fillWithNew fills a list a page at a time. The last o.New places of each go to the new items
// that score best, as long as there are any, and fillRest takes the others.
func (l *list) fillWithNew(o Options, newItems func() selection.Bitset, score scorer, fillRest func()) {
	if o.New == 0 {
		fillRest()
		return
	}
	end := l.length
	for start := 0; start < end && len(l.results) == start; start += o.N {
		// The new items are chosen first, so that the rest of the page cannot take them all.
		copy(l.spare, l.Open)
		for word, isNew := range newItems() {
			l.Open[word] &= isNew
			l.spare[word] &^= l.Open[word]
		}
		l.length, l.MaxOpen = start+o.New, l.Open.Count()
		l.fill(NewItem, score)
		l.fill(NewItem, offerUnscored)
		reserved := slices.Clone(l.results[start:])
		for word := range l.Open {
			l.Open[word] |= l.spare[word]
		}
		l.length, l.MaxOpen = start+min(o.N, l.Size), l.Open.Count()
		fillRest()
		l.results = append(slices.Delete(l.results, start, start+len(reserved)), reserved...)
	}
	l.results, l.length = l.results[:min(end, len(l.results))], end
}

// offerUnscored offers every open candidate, with a score of 0.
func offerUnscored(s *selection.Selection) {
	for item := range s.Open.All() {
		if s.Offer(item, 0); s.Best.Full() {
			return // the rest have higher indices, and so lose the tie
		}
	}
}
