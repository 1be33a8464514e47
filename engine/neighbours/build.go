// Package neighbours builds exact top-k tables for any measure of package
// similarity, and computes single rows on demand.
//
// A build ranks the rows by size. The largest, the head, are swept: a few at a
// time form a dense panel, which vector code multiplies with every smaller row.
// The pairs among the rest, the tail, mostly share nothing, and are found by a
// scatter, which is Gustavson's sparse matrix product. A cost model decides where
// the head ends. Where the rows do not fit in memory, both parts work on a band of
// them at a time, as a block nested loop does.
package neighbours

import (
	"cmp"
	"context"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// Options shapes one build.
type Options struct {
	// K is the number of neighbours kept for each row.
	K int
	// Shard, counted from 0, picks which of Shards parts of the rows is built.
	// The other rows stay empty. Zero Shards means the whole table.
	Shard, Shards int
	// Only, unless nil, picks the rows that are built. The others stay empty, and can still be neighbours.
	Only func(row int32) bool
	// MaxWork refuses a build estimated at more CPU-seconds; 0 is DefaultMaxWork.
	MaxWork float64
}

// DefaultMaxWork is a day on one core, in CPU-seconds.
const DefaultMaxWork = 24 * 60 * 60

func (o Options) limit() float64 { return cmp.Or(o.MaxWork, DefaultMaxWork) }

// Build returns each row's K most similar rows, best first.
func Build(ctx context.Context, m *similarity.Measure, o Options) (*matrix.CSR, error) {
	m, err := resolve(ctx, m, o.MaxWork)
	if err != nil {
		return nil, err
	}
	b, err := newBuild(m, o, kernel.Best())
	if err != nil {
		return nil, err
	}
	return b.run(ctx)
}

// Check refuses what Build would refuse as too much work, and builds nothing.
func Check(m *similarity.Measure, o Options) error {
	// No plan costs more than a general scatter of all rows. Where that is within the limit, planning is left to Build.
	if (&build{measure: m}).scatterWork(m.Rows().Rows(), totalUpdates(m.Columns()))/1e9 <= o.limit() {
		return nil
	}
	_, err := newBuild(m, o, kernel.Best())
	return err
}

func resolve(ctx context.Context, m *similarity.Measure, maxWork float64) (*similarity.Measure, error) {
	return m.Resolve(func(m *similarity.Measure, k int) (*matrix.CSR, error) {
		return Build(ctx, m, Options{K: k, MaxWork: maxWork})
	})
}

// build is the work on one table, or on one shard of it.
type build struct {
	measure       *similarity.Measure
	set           *kernel.Set
	k             int
	shard, shards int
	only          func(row int32) bool
	// order lists the rows that have entries. A place in it is a rank,
	// and ranks is its inverse.
	order, ranks []int32
	// terms is nil unless the measure has terms that a table can hold.
	terms *termTable
	// products is set if the tail is built by selectProducts, with packing.
	products bool
	packing  packing
	// format is nil if the measure cannot be swept.
	format format
	// scope holds the arrays of the sweep.
	scope memory.Scope
	plan  plan
	// blockLines and cachedCells are the constants of those names, except in tests.
	blockLines, cachedCells int
}

// newBuild plans a build, and refuses one that would take too long.
func newBuild(m *similarity.Measure, o Options, set *kernel.Set) (*build, error) {
	b := &build{measure: m, set: set, shard: o.Shard, shards: max(1, o.Shards), only: o.Only, blockLines: blockLines, cachedCells: cachedCells}
	b.order, b.ranks = bySize(m.Rows())
	b.k = max(0, min(o.K, len(b.order)-1))
	b.terms = newTermTable(m)
	b.format = chooseFormat(b.source(), b.terms, b.shards)
	b.packing, b.products = b.packingOf()
	b.plan = b.cheapestPlan()
	if seconds, limit := b.plan.work()/1e9, o.limit(); seconds > limit {
		return nil, fault.New(fault.TooLarge,
			"comparing these %d rows would take about %.3g CPU-seconds, and the limit is %g; try the other mode, "+
				"drop bots and old events with the data set's limits and window, or raise build.maxWork (--max-work)",
			len(b.order), seconds, limit)
	}
	return b, nil
}

func (b *build) source() source { return source{b.measure, b.order, b.ranks, b.set, &b.scope} }

// owns reports whether this shard builds the row of a rank. Work changes
// smoothly with rank, so dealing panels back and forth balances the shards. It
// depends on the data alone, since shards may run on different CPUs.
func (b *build) owns(rank int) bool {
	turn := rank / kernel.ByteLanes % (2 * b.shards)
	return min(turn, 2*b.shards-1-turn) == b.shard
}

func (b *build) run(ctx context.Context) (*matrix.CSR, error) {
	step := progress.Start(ctx, "neighbours", int64(b.plan.work()))
	defer step.Done()
	if b.terms != nil {
		b.terms.cache()
	}
	maxSizes := b.maxSizes()
	var swept []topk.Buffer
	if b.plan.head > 0 && b.k > 0 {
		var err error
		if swept, err = b.sweep(ctx, maxSizes, step); err != nil {
			return nil, err
		}
	}
	return b.finish(ctx, maxSizes, swept, step)
}

// maxSizes returns, for each row that is built, a bound on its neighbours.
func (b *build) maxSizes() []int32 {
	m := b.measure
	sizes := make([]int32, m.Rows().Rows())
	m.Rows().EachRow(func(x int32, row matrix.Row) {
		if row.Len() == 0 || !b.owns(int(b.ranks[x])) || b.only != nil && !b.only(x) {
			return
		}
		sizes[x] = int32(b.k)
		if m.Reach() == similarity.SharedOnly {
			// Most long rows reach k with their first few columns.
			reachable := 0
			for from := 0; from < row.Len() && reachable < b.k; from += 8 {
				part := row.Index[from:min(from+8, row.Len())]
				reachable += updatesOf(part, m.Columns()) - len(part)
			}
			sizes[x] = int32(min(reachable, b.k))
		}
	})
	return sizes
}

// bySize returns the numbers of the rows that have entries, largest first, and
// the place of each among them. It is a counting sort.
func bySize(rows *matrix.CSR) (order, ranks []int32) {
	largest := 0
	for x := range int32(rows.Rows()) {
		largest = max(largest, rows.Size(x))
	}
	next := make([]int32, largest+1)
	for x := range int32(rows.Rows()) {
		next[rows.Size(x)]++
	}
	ranked := int32(0)
	for size := largest; size > 0; size-- {
		next[size], ranked = ranked, ranked+next[size]
	}
	order, ranks = make([]int32, ranked), make([]int32, rows.Rows())
	for x := range int32(rows.Rows()) {
		if size := rows.Size(x); size > 0 {
			order[next[size]], ranks[x] = x, next[size]
			next[size]++
		}
	}
	return order, ranks
}
