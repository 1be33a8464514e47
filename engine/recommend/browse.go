package recommend

import (
	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/search"
	"kindred.dev/kindred/engine/selection"
)

// Title returns an item's title, or "" if it has none.
func Title(c *catalog.Catalog, item int32) string {
	if field := c.Field(catalog.Title); field != nil && len(field.Of(item)) > 0 {
		return field.Values.At(field.Of(item)[0])
	}
	return ""
}

// MaxSearch bounds the bytes of a search.
const MaxSearch = 1000

// newSearchIndex indexes the ids and titles of the items, the most popular first.
func (r *Recommender) newSearchIndex() *search.Index {
	ranked := r.popular().ranked
	return search.NewIndex(len(ranked), func(i int) (id, title string) {
		return r.items.At(ranked[i].Index()), Title(r.catalog, ranked[i].Index())
	})
}

// Search lists the items whose id or title holds every word of text, whatever the case and accents.
// The item with exactly that id comes first. Then come those with that whole title, with those whole
// words and with parts of words, each kind in order of popularity.
func (r *Recommender) Search(text string, o Options) ([]Result, error) {
	if len(text) > MaxSearch {
		return nil, invalid("q", "%d bytes are more than the limit of %d", len(text), MaxSearch)
	}
	list, err := r.items.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	popular := r.popular()
	if item, ok := r.items.Find(text); ok {
		list.fill(Popular, func(s *selection.Selection) { s.Offer(item, popular.scores[item]) })
	}
	for match := search.WholeName; match <= search.PartsOfWords; match++ {
		list.fill(Popular, func(s *selection.Selection) {
			for i := range r.searchIndex().Matches(text, match) {
				k := popular.ranked[i]
				if s.Best.Full() && float64(k.Score()) < s.Threshold {
					return
				}
				s.Offer(k.Index(), k.Score())
			}
		})
	}
	return list.page(), nil
}

// History lists the items that a user has, by their value.
func (r *Recommender) History(user User, o Options) ([]Result, error) {
	list, err := r.items.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	list.fill(History, func(s *selection.Selection) { s.OfferRow(user.profile.Row, false) })
	return list.page(), nil
}
