// Package neighbours builds exact top-k tables for any measure of package
// similarity, and computes single rows on demand.
//
// A build ranks the rows by size. The largest, the head, are swept: a few at a
// time form a dense panel, which vector code multiplies with every smaller row.
// The pairs among the rest, the tail, mostly share nothing, and are found by a
// scatter, which is Gustavson's sparse matrix product. A cost model decides where
// the head ends.
package neighbours

import (
	"cmp"
	"context"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/parallel"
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
	// MaxWork refuses a build estimated at more CPU-seconds; 0 is DefaultMaxWork.
	MaxWork float64
}

// DefaultMaxWork is a day on one core, in CPU-seconds.
const DefaultMaxWork = 24 * 60 * 60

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
	set           kernel.Set
	k             int
	shard, shards int
	// order lists the rows that have entries. A place in it is a rank.
	order []int32
	// format is nil if the measure cannot be swept.
	format     format
	plan       plan
	blockLines int
}

// newBuild plans a build, and refuses one that would take too long.
func newBuild(m *similarity.Measure, o Options, set kernel.Set) (*build, error) {
	b := &build{measure: m, set: set, shard: o.Shard, shards: max(1, o.Shards), order: bySize(m.Rows()), blockLines: blockLines}
	b.k = max(0, min(o.K, len(b.order)-1))
	b.format = chooseFormat(m, b.order, set)
	b.plan = cheapestPlan(m, b.order, b.format)
	if seconds, limit := b.plan.work()/1e9, cmp.Or(o.MaxWork, DefaultMaxWork); seconds > limit {
		return nil, fault.New(fault.TooLarge,
			"comparing these %d rows would take about %.3g CPU-seconds, and the limit is %g; try the other mode, "+
				"drop bots and old events with the data set's limits and window, or raise build.maxWork (--max-work)",
			len(b.order), seconds, limit)
	}
	return b, nil
}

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

// maxSizes returns, for each row that this shard owns, a bound on its neighbours.
func (b *build) maxSizes() []int32 {
	rows, columns := b.measure.Rows(), b.measure.Columns()
	maxSizes := make([]int32, rows.Rows())
	for rank, x := range b.order {
		if !b.owns(rank) {
			continue
		}
		reachable := b.k
		if b.measure.Reach() == similarity.SharedOnly {
			reachable = 0
			for _, c := range rows.Row(x).Index {
				if reachable += columns.Size(c) - 1; reachable >= b.k {
					break
				}
			}
		}
		maxSizes[x] = int32(min(reachable, b.k))
	}
	return maxSizes
}

// finish compares the tail's rows with each other, and writes every row's best
// candidates to the table.
func (b *build) finish(ctx context.Context, maxSizes []int32, swept []topk.Buffer, step progress.Step) (*matrix.CSR, error) {
	m, rows, head := b.measure, b.measure.Rows(), b.plan.head
	columns, members := b.tail()
	ix := newIndex(m, columns, members, b.set, true)
	table := allocate(rows.Rows(), func(x int32) int { return int(maxSizes[x]) })
	const grain = 32
	grains := (len(b.order) + grain - 1) / grain
	err := parallel.Each(ctx, grains, 1, func() func(int) {
		s := newScatter(ix)
		return func(g int) {
			entries := 0
			for rank := g * grain; rank < min((g+1)*grain, len(b.order)); rank++ {
				x := b.order[rank]
				entries += one(rank >= head) * rows.Size(x)
				if maxSizes[x] == 0 {
					continue
				}
				var known topk.Buffer
				if swept != nil {
					known = swept[rank]
				}
				var best []topk.Key
				if rank < head {
					best = known.Best(b.k, s.sorted)
					s.sorted = best
				} else {
					best = s.nearest(x, rows.Row(x), &m.Profiles()[x], b.k, known)
				}
				row := table.Row(x)
				topk.Unpack(best, row.Index, row.Values)
				maxSizes[x] = int32(len(best))
			}
			step.Add(int64(b.plan.scatterWork * float64(entries) / float64(max(1, ix.columns.Entries()))))
		}
	})
	if err != nil {
		return nil, err
	}
	shrink(table, maxSizes)
	return table, nil
}

// tail returns the columns without the head's entries, and the rows that are left.
func (b *build) tail() (columns *matrix.CSR, members []int32) {
	rows := b.measure.Rows()
	if b.plan.head == 0 {
		return b.measure.Columns(), membersOf(rows)
	}
	inTail := make([]bool, rows.Rows())
	for _, x := range b.order[b.plan.head:] {
		inTail[x] = true
	}
	tail := assemble(rows.Rows(), func(x int32) matrix.Row {
		if inTail[x] {
			return rows.Row(x)
		}
		return matrix.Row{}
	})
	tail.Width = rows.Width
	return tail.Transpose(), membersOf(tail)
}

// bySize returns the numbers of the rows that have entries, largest first.
func bySize(rows *matrix.CSR) []int32 {
	next := make([]int32, rows.Width+1)
	for x := range int32(rows.Rows()) {
		next[rows.Size(x)]++
	}
	ranked := int32(0)
	for size := rows.Width; size > 0; size-- {
		next[size], ranked = ranked, ranked+next[size]
	}
	order := make([]int32, ranked)
	for x := range int32(rows.Rows()) {
		if size := rows.Size(x); size > 0 {
			order[next[size]] = x
			next[size]++
		}
	}
	return order
}
