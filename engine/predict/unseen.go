package predict

import (
	"context"
	"iter"
	"sync/atomic"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
)

// Unseen visits, in index order, each item outside the user's history that has
// a place in a ranking by prediction. Under the mean predictor those are the
// items with support. A user with no history has none.
func (p *Predictor) Unseen(ctx context.Context, user neighbours.Query, visit func(item int32, p Prediction)) error {
	person, items := p.userSide(user), p.model.Interactions.Items.Len()
	if person.Row.Len() == 0 {
		return nil
	}
	w, err := p.worker()
	if err != nil {
		return err
	}
	defer w.release()
	if p.userMode() {
		w.moveTo(person, items)
	}
	byMean := w.method() == model.MeanMethod
	switch {
	case byMean && p.userMode():
		w.scatterNeighbours()
	case byMean:
		w.scatterHistory(person.Row)
	case !p.userMode():
		if err := w.selectFromHistory(ctx, person); err != nil {
			return err
		}
	}
	for item := range outside(user.Row, items) {
		switch {
		case byMean && w.itemMeans[item].count < minMeanSupport:
		case !p.userMode():
			w.setRow(p.itemSide(item))
			visit(item, w.finish(person, w.itemMeans[item]))
		case byMean:
			visit(item, w.finish(side{}, w.itemMeans[item]))
		default:
			visit(item, w.predict(p.itemSide(item)))
		}
	}
	return ctx.Err()
}

// outside yields the indices below n that a row lacks.
func outside(row matrix.Row, n int) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		rest := row.Index
		for i := range int32(n) {
			if len(rest) > 0 && rest[0] == i {
				rest = rest[1:]
			} else if !yield(i) {
				return
			}
		}
	}
}

// scatterNeighbours accumulates every item's mean at once, from the ratings of the user's neighbours.
func (w *worker) scatterNeighbours() {
	w.itemMeans = zeroed(w.itemMeans, w.model.Interactions.Items.Len())
	itemMeans := w.itemMeans
	for i, neighbour := range w.nearest.Index {
		s, rated := w.nearest.Values[i], w.model.Interactions.ByUser.Row(neighbour)
		for e, item := range rated.Index {
			itemMeans[item].add(s, float64(rated.Values[e]))
		}
	}
}

// scatterHistory does so in item mode, from the items that have one of the history's as a neighbour.
func (w *worker) scatterHistory(history matrix.Row) {
	w.itemMeans = zeroed(w.itemMeans, w.model.Interactions.Items.Len())
	for i, seen := range history.Index {
		list := w.model.Reverse().Row(seen)
		for e, item := range list.Index {
			if s := list.Values[e]; s > 0 { // as in addTableTerms
				w.itemMeans[item].add(s, float64(history.Values[i]))
			}
		}
	}
}

// selectFromHistory accumulates every item's mean at once in item mode, over its k nearest in the history.
func (w *worker) selectFromHistory(ctx context.Context, user side) error {
	items, rule := w.model.Interactions.Items.Len(), w.rule(user)
	if w.itemNearest == nil {
		w.itemNearest = make([]kNearest, items)
	}
	for item := range w.itemNearest {
		w.itemNearest[item].reset(rule)
	}
	for place, seen := range user.Row.Index {
		if err := ctx.Err(); err != nil {
			return err
		}
		nearest := w.itemNearest
		for item, s := range w.similaritiesToward(seen) {
			if nearest[item].admits(s) {
				nearest[item].push(s, place)
			}
		}
	}
	w.itemMeans = zeroed(w.itemMeans, items)
	for item := range w.itemNearest {
		w.terms = w.itemNearest[item].appendTerms(w.terms[:0], rule, user.Row)
		w.itemMeans[item] = meanOf(w.terms)
	}
	return nil
}

// cachedSimilarities bounds the cache at 64 MiB: all pairs of 4,096 items.
const cachedSimilarities = 16 << 20

// towardCache keeps the similarities toward the items that were asked for
// first. Those are mostly popular ones, which are also the most expensive to compute.
type towardCache struct {
	items []atomic.Pointer[[]float32]
	size  atomic.Int64
}

func newTowardCache(items int) *towardCache {
	return &towardCache{items: make([]atomic.Pointer[[]float32], items)}
}

// similaritiesToward returns s(y→item) for every item y.
func (w *worker) similaritiesToward(item int32) []float32 {
	cache := w.toward()
	if cached := cache.items[item].Load(); cached != nil {
		return *cached
	}
	similarities := zeroed(w.uncached, len(cache.items))
	w.finder.ScanToward(stored(w.rows(), item), func(y int32, s float32) { similarities[y] = s })
	if cache.size.Add(int64(len(similarities))) <= cachedSimilarities {
		cache.items[item].Store(&similarities)
		w.uncached = nil
	} else {
		w.uncached = similarities
	}
	return similarities
}
