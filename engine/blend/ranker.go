package blend

import (
	"math"
	"sync"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

// MainTable is the table of the declared measure, as a signal. The zero value is none.
type MainTable struct {
	// ByItem holds what each item of a history adds to the candidates, in item mode.
	ByItem *matrix.CSR
	// Users holds the users of each item, in item mode.
	Users *matrix.CSR
	// ByUser holds each user's items, in user mode. User.Neighbours chooses among them.
	ByUser *matrix.CSR
	// Nearest finds a user's neighbours in user mode. Self is their row in ByUser, or −1. Only Train calls it.
	Nearest func(self int32, row matrix.Row) matrix.Row
}

// Ranker scores items with a model. It is safe for concurrent use.
type Ranker struct {
	model  *Model
	rules  *events.Rules
	tables [historySignals]*matrix.CSR
	main   MainTable
	// moreAlike, unless nil, adds to the table of Alike.
	moreAlike *matrix.CSR
	// inverseUnits bring each table to one scale; see unitOf.
	inverseUnits [historySignals]float32
	itemWeights  [2]func() *itemWeights
	queries      sync.Pool
}

// itemWeights is one of a model's two sets of weights, with each item's multiplier and base under it.
type itemWeights struct {
	weights            *Weights
	multipliers, bases []float32
	// byBase holds every item, the greatest base first.
	byBase []topk.Key
}

// NewRanker returns the ranker of a model that was built under some rules.
func NewRanker(m *Model, rules *events.Rules, main MainTable) *Ranker {
	r, weights := newUnscaledRanker(m, rules, main), unitWeights(m.Items)
	for signal, table := range r.tables {
		if r.inverseUnits[signal] = 1; table != nil {
			r.inverseUnits[signal] /= unitOf(table, weights)
		}
	}
	return r
}

func newUnscaledRanker(m *Model, rules *events.Rules, main MainTable) *Ranker {
	r := &Ranker{model: m, rules: rules, main: main}
	copy(r.tables[:], m.Tables[:])
	r.tables[Main] = main.ByItem
	for i := range r.itemWeights {
		r.itemWeights[i] = sync.OnceValue(func() *itemWeights { return newItemWeights(&m.Weights[i], m.Items) })
	}
	r.queries.New = r.newQuery
	return r
}

func (r *Ranker) newQuery() any {
	items := len(r.model.Items)
	return &Query{ranker: r, reader: newHistoryReader(r.rules, items), sums: perItem(items), listed: selection.NewBitset(items)}
}

// perItem returns a number for each item, with the spare capacity that firstReaching reads.
func perItem(items int) []float32 { return memory.Alloc[float32]((items + 63) &^ 63)[:items] }

// Prepare does the work that the first queries would.
func (r *Ranker) Prepare() {
	for _, compute := range r.itemWeights {
		compute()
	}
}

func newItemWeights(w *Weights, items []ItemFeatures) *itemWeights {
	p := &itemWeights{weights: w, multipliers: perItem(len(items)), bases: perItem(len(items))}
	leastBase := float32(math.MaxFloat32)
	for item := range items {
		p.multipliers[item], p.bases[item] = logLinear(w.Multiplier[:], items[item][:]), logLinear(w.Base[:], items[item][:])
		if items[item][itemUnsold] == 0 {
			leastBase = min(leastBase, p.bases[item])
		}
	}
	for item := range items {
		// No case of the fit had an unsold item, so the weights cannot vouch for one.
		if items[item][itemUnsold] != 0 {
			p.bases[item] = min(p.bases[item], leastBase/2)
		}
	}
	p.byBase = selection.Ranked(p.bases)
	return p
}
