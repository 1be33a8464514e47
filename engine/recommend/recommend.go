// Package recommend turns a model into ranked lists. It is the one logic behind
// the HTTP API, the commands, exports and evaluation.
//
// Lists are ordered by (float32 score, id), and a page is a slice of the whole
// list, so the same request always gets the same answer.
package recommend

import (
	"cmp"
	"context"
	"sync"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/filter"
	"kindred.dev/kindred/engine/idtable"
	"kindred.dev/kindred/engine/itemindex"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/predict"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/search"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/similarity"
)

// Source says why a result is in its list.
type Source string

// The sources.
const (
	// Neighbours results are scored by the model.
	Neighbours Source = "neighbours"
	// Popular results are scored by their number of users.
	Popular Source = "popular"
	// Trending results are scored by their recent activity.
	Trending Source = "trending"
	// NewItem results have a place that Options.New keeps for items with few or no users.
	NewItem Source = "new"
	// Alike results are scored by the attributes that they share with an item.
	Alike Source = "alike"
	// History results are scored by the user's own value.
	History Source = "history"
)

// Result is one place in a list.
type Result struct {
	// Index is that of an item, or in a list of users, of a user.
	Index  int32
	Score  float32
	Source Source
	// Why is set where Options.Explain asks for it.
	Why *Explanation
}

// Recommender answers questions about one model. It is safe for concurrent use.
type Recommender struct {
	model *model.Model
	// catalog is the model's, with any changes, and moreAlike then adds to the model's table of Alike.
	catalog      *catalog.Catalog
	moreAlike    *matrix.CSR
	predictor    *predict.Predictor
	items, users *corpus
	unguarded    bool

	itemIndex         func() *itemindex.Index
	popular, trending func() *popularityList
	searchIndex       func() *search.Index
	// seenBy has a row for each item: the users who have seen it.
	seenBy   func() *matrix.CSR
	ranker   func() *blend.Ranker
	newItems func() selection.Bitset
	overlap  func() (*neighbours.Finder, error)
}

// New returns a recommender for m. Its indexes are made on first use, or by Prepare.
func New(m *model.Model) *Recommender {
	data := m.Interactions
	r := &Recommender{
		model:     m,
		catalog:   m.Catalog,
		predictor: predict.New(m),
		items:     newCorpus(idtable.Table{IDs: data.Items}, data.Items.Len(), filter.NewIndex(m.Catalog)),
		users:     newCorpus(idtable.Table{IDs: data.Users}, data.Users.Len(), filter.NewIndex(nil)),
	}
	r.popular = sync.OnceValue(func() *popularityList { return newPopularityList(Popular, userCounts(data)) })
	r.trending = sync.OnceValue(func() *popularityList { return newPopularityList(Trending, data.Trend) })
	r.itemIndex = sync.OnceValue(func() *itemindex.Index { return itemindex.New(m.Table, r.popular().scores, itemindex.DefaultLayout()) })
	r.searchIndex = sync.OnceValue(r.newSearchIndex)
	r.seenBy = sync.OnceValue(func() *matrix.CSR { return seenByItem(data) })
	r.ranker = sync.OnceValue(m.NewRanker)
	r.newItems = sync.OnceValue(func() selection.Bitset { return newItemsOf(data) })
	r.overlap = sync.OnceValues(func() (*neighbours.Finder, error) {
		measure, err := similarity.Bind(similarity.Config{Name: "jaccard"}, data, matrix.UserMode)
		if err != nil {
			return nil, err
		}
		return neighbours.NewFinder(measure), nil
	})
	return r
}

// NewUnguarded is New for a caller who can read the whole model anyway. An item with one user then has its neighbours.
func NewUnguarded(m *model.Model) *Recommender {
	r := New(m)
	r.unguarded = true
	return r
}

// Prepare makes the indexes that Recommend needs, so that no request waits for
// them. It must return before r is shared.
func (r *Recommender) Prepare() {
	var hashing sync.WaitGroup
	hashing.Go(r.users.Hash)
	r.items.Hash()
	r.prepareRanking()
	hashing.Wait()
}

func (r *Recommender) prepareRanking() {
	r.popular()
	if r.model.Blend != nil {
		r.ranker().Prepare()
	} else if r.itemMode() && !r.predicts() {
		r.itemIndex()
	}
}

// Model returns the model that r answers from.
func (r *Recommender) Model() *model.Model { return r.model }

// Catalog returns the titles and attributes of the items, or nil.
func (r *Recommender) Catalog() *catalog.Catalog { return r.catalog }

// ItemID returns the id of an item.
func (r *Recommender) ItemID(item int32) string { return r.items.At(item) }

// HideUsers keeps the users that hidden accepts out of every list of users. Call it before r is shared.
func (r *Recommender) HideUsers(hidden func(id string) bool) { r.users.hidden = hidden }

// Predictor returns the model's rating predictor.
func (r *Recommender) Predictor() *predict.Predictor { return r.predictor }

func (r *Recommender) itemMode() bool { return r.model.Settings.Mode != matrix.UserMode }

func (r *Recommender) predicts() bool { return r.model.Settings.Ranking == model.PredictionRanking }

// Recommend lists the best items for a user.
// Popular items fill the places that the model cannot.
func (r *Recommender) Recommend(ctx context.Context, user User, o Options) ([]Result, error) {
	if o.MinDeviation != nil && !r.predicts() {
		return nil, invalid("minDeviation", "it applies to predicted ratings, so build the model with ranking: prediction")
	}
	list, err := r.items.newList(o)
	if err != nil {
		return nil, err
	}
	defer list.release()
	list.excludeSeen(user.profile.Seen)
	if r.model.Blend != nil {
		return r.recommendBlend(list, user, o)
	}
	method, err := r.methodFor(ctx, user.Query, o, list.Selection)
	if err != nil {
		return nil, err
	}
	fallback := !o.NoFallback && o.MinDeviation == nil
	list.fillWithNew(o, r.newItems, method.score, func() {
		if list.fill(Neighbours, method.score); fallback {
			r.popular().fill(list)
		}
	})
	if fallback && o.Only != nil {
		list.fill(Popular, offerUnscored)
	}
	page := list.page()
	if o.Explain {
		err = r.explain(page, user.Row, method, list.Selection)
	}
	return page, err
}

// Costly reports whether Recommend must search the interactions for this request,
// which takes far longer than reading the table.
func (r *Recommender) Costly(user User, o Options) bool {
	return user.Row.Len() > 0 && (r.predicts() || !r.itemMode() && (o.Explain || !r.isStored(user.Query)))
}

// All calls visit with each user's recommendations, in id order. It works on all threads.
func (r *Recommender) All(ctx context.Context, o Options, visit func(user int32, results []Result) error) error {
	return r.Each(ctx, r.users.IDs.Len(), r.User, o, visit)
}

// Each is All for some users, whom userAt gives by their place.
func (r *Recommender) Each(ctx context.Context, users int, userAt func(int32) User, o Options, visit func(place int32, results []Result) error) error {
	step := progress.Start(ctx, "recommendations", int64(users))
	defer step.Done()
	// A batch holds about a million results at most.
	batch := max(parallel.Threads(), min(4096, 1<<20/max(1, o.N)))
	lists, failures := make([][]Result, batch), make([]error, batch)
	for start := 0; start < users; start += batch {
		size := min(batch, users-start)
		err := parallel.Each(ctx, size, 8, func() func(int) {
			return func(i int) { lists[i], failures[i] = r.Recommend(ctx, userAt(int32(start+i)), o) }
		})
		if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
			return err
		}
		for i, results := range lists[:size] {
			if err := visit(int32(start+i), results); err != nil {
				return err
			}
		}
		step.Add(int64(size))
	}
	return nil
}
