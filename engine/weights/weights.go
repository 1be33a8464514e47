// Package weights replaces the similarities of an item table by learned weights.
//
// Item j's weights over its neighbours N are the ridge regression of its values
// on theirs: w = (G_NN + λI)⁻¹·G_Nj, where G = XᵀX. With every other item as a
// neighbour that is Steck's EASE; here the table stays sparse, and G is never whole.
package weights

import (
	"cmp"
	"context"
	"math"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/progress"
)

// batchCells bounds the entries of G that regressions hold for the tail, to 192 MiB.
const batchCells = 48 << 20

// Learner learns weights from one data set, and keeps what its runs have in
// common. It is not safe for concurrent use.
type Learner struct {
	interactions *matrix.Interactions
	ranked       *rankedData
	gram         *gram
	batchCells   int
}

// NewLearner returns a Learner, which does no work until it is used.
func NewLearner(r *matrix.Interactions) *Learner {
	return &Learner{interactions: r, batchCells: batchCells}
}

// Learn returns a table with the same neighbours as an item table, each with its
// weight, greatest first. Rows are independent, so the table may be one shard.
// maxWork is as in neighbours.Options.
func (l *Learner) Learn(ctx context.Context, table *matrix.CSR, p Params, maxWork float64) (*matrix.CSR, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.Lambda == 0 {
		p.Lambda = DefaultLambda(l.interactions)
	}
	if l.ranked == nil {
		scale := matrix.ScaleOf(l.interactions.ByUser.Values)
		if largest := max(scale.Max, -scale.Min); largest*largest*float64(l.interactions.ByUser.Entries()) > math.MaxFloat32 {
			return nil, fault.New(fault.InvalidData, "a value of %g is too large to learn weights from; set values to log or binary", largest)
		}
		l.ranked = rankItems(l.interactions)
	}
	learned := &matrix.CSR{
		Width: table.Width, Offsets: table.Offsets,
		Index: memory.Alloc[int32](table.Entries()), Values: memory.Alloc[float32](table.Entries()),
	}
	regressions := l.ranked.regressions(table, learned)
	batches := splitBatches(regressions, l.batchCells)
	if work, limit := l.ranked.work(batches), cmp.Or(maxWork, neighbours.DefaultMaxWork); work > limit {
		return nil, fault.New(fault.TooLarge,
			"learning the weights would take about %.3g CPU-seconds, past the limit of %g; lower k, build in shards, or raise build.maxWork (--max-work)", work, limit)
	}
	if l.gram == nil || l.gram.damping != p.Damping {
		l.gram = nil // so that two are never held
		g, err := newGram(ctx, l.ranked, p.Damping)
		if err != nil {
			return nil, err
		}
		l.gram = g
	}
	step := progress.Start(ctx, "weights", int64(len(regressions)))
	defer step.Done()
	for _, batch := range batches {
		if err := l.gram.solveAll(ctx, batch, p, step); err != nil {
			return nil, err
		}
	}
	return learned, nil
}

// The CPU-seconds of a product added to G, an entry of G moved, and a product in a tile.
const productCost, entryCost, tileCost = 1e-9, 4e-9, 7e-11

// solveWork estimates the CPU-seconds of one item's system of k neighbours.
func solveWork(k int) float64 {
	n := float64(k)
	return float64(n*n/2*entryCost) + float64(n*n*n/6*tileCost)
}

// work estimates the CPU-seconds of a run.
func (d *rankedData) work(batches [][]regression) (seconds float64) {
	for _, cost := range d.costs[:d.head] {
		seconds += float64(cost) / 2 * productCost
	}
	lastBatch := make([]int, len(d.items))
	for i, batch := range batches {
		for _, r := range batch {
			seconds += solveWork(r.row.Len())
			for _, rank := range r.members[r.tail:] {
				if lastBatch[rank] <= i {
					lastBatch[rank] = i + 1
					seconds += float64(d.costs[rank]) * productCost
				}
			}
		}
	}
	return seconds
}
