package recommend

import (
	"context"
	"maps"
	"math/bits"
	"reflect"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/catalog"
)

// minRoom is the fewest places that are kept for added items. The room doubles when they run
// out, so that the model's indexes are seldom made again.
const minRoom = 64

// Editor makes recommenders of one model whose items have changed since it was built.
// Each reuses what it can of the one before. It is not safe for concurrent use.
type Editor struct {
	// padded is base with room for the added items, and described is that with their ids and all attributes.
	base, padded, described *Recommender
	// added, attributes and newcomers are what described was made of.
	added                 []string
	attributes, newcomers map[int32][]catalog.Attribute
}

// NewEditor returns an editor of r, which is prepared.
func (r *Recommender) NewEditor() *Editor {
	return &Editor{base: r, padded: r, described: r, attributes: map[int32][]catalog.Attribute{}, newcomers: map[int32][]catalog.Attribute{}}
}

// With returns the recommender with exactly these changes, which are in the order of their ids.
func (e *Editor) With(ctx context.Context, changes []catalog.Change) (*Recommender, error) {
	var added []string
	var unavailable []int32
	// A newcomer has attributes now and had none in the revision, which therefore cannot tell what it is like.
	attributes, newcomers := map[int32][]catalog.Attribute{}, map[int32][]catalog.Attribute{}
	for _, change := range changes {
		item, known := e.base.FindItem(change.ID)
		if !known {
			item, added = int32(e.base.items.size+len(added)), append(added, change.ID)
		}
		if change.Available != nil && !*change.Available {
			unavailable = append(unavailable, item)
		}
		if len(change.Attributes) == 0 {
			continue
		}
		if attributes[item] = change.Attributes; !known || !e.base.model.Catalog.Describes(item) {
			newcomers[item] = change.Attributes
		}
	}
	if !slices.Equal(added, e.added) || !reflect.DeepEqual(attributes, e.attributes) {
		if err := e.describe(ctx, added, attributes, newcomers); err != nil {
			return nil, err
		}
	}
	r, items := *e.described, e.described.items
	r.items = newCorpus(items.Table, items.size, items.attributes)
	r.items.added, r.items.addedIndex = items.added, items.addedIndex
	r.items.available.RemoveEach(unavailable)
	for spare := items.IDs.Len() + len(added); spare < items.size; spare++ {
		r.items.available.Remove(int32(spare))
	}
	return &r, nil
}

// withRoom returns a prepared recommender with places for more items.
func (r *Recommender) withRoom(room int) *Recommender {
	padded := New(r.model.Padded(room))
	padded.users, padded.unguarded, padded.itemIndex = r.users, r.unguarded, r.itemIndex
	padded.ranker = sync.OnceValue(func() *blend.Ranker { return r.ranker().Padded(padded.model.Blend) })
	padded.prepareRanking()
	return padded
}

// onlyTitles returns the changed titles among some attributes.
func onlyTitles(attributes map[int32][]catalog.Attribute) map[int32][]string {
	titles := map[int32][]string{}
	for item, all := range attributes {
		for _, attribute := range all {
			if attribute.Name == catalog.Title {
				titles[item] = attribute.Values
			}
		}
	}
	return titles
}

func (e *Editor) describe(ctx context.Context, added []string, attributes, newcomers map[int32][]catalog.Attribute) (err error) {
	padded, room := e.padded, 0
	if len(added) > 0 {
		room = max(minRoom, 1<<bits.Len(uint(len(added)-1)))
	}
	size := e.base.items.size + room
	if padded.items.size != size {
		padded = e.base.withRoom(room)
	}
	r := *padded
	r.catalog = padded.model.Catalog.With(size, attributes)
	r.items = newCorpus(e.base.items.Table, size, padded.items.attributes.With(r.catalog))
	r.items.added, r.items.addedIndex = added, make(map[string]int32, len(added))
	for i, id := range added {
		r.items.addedIndex[id] = int32(e.base.items.size + i)
	}
	if r.searchIndex = e.described.searchIndex; !slices.Equal(added, e.added) || !reflect.DeepEqual(onlyTitles(attributes), onlyTitles(e.attributes)) {
		r.searchIndex = sync.OnceValue(r.newSearchIndex)
	}
	if r.model.Blend != nil && len(newcomers) > 0 {
		if r.moreAlike = e.described.moreAlike; padded != e.padded || !reflect.DeepEqual(newcomers, e.newcomers) {
			described := r.catalog
			if len(newcomers) < len(attributes) {
				described = r.model.Catalog.With(size, newcomers)
			}
			if r.moreAlike, err = blend.MoreAlike(ctx, described, r.model.Interactions.ByItem(), slices.Sorted(maps.Keys(newcomers))); err != nil {
				return err
			}
		}
		ranker := padded.ranker().WithMoreAlike(r.moreAlike)
		r.ranker = func() *blend.Ranker { return ranker }
	}
	*e = Editor{e.base, padded, &r, added, attributes, newcomers}
	return nil
}
