package neighbours

import (
	"context"
	"sync/atomic"

	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/progress"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// sweep compares each row of the head with every row of a later rank, once, and
// offers the pair to both. It returns the rows' candidates in rank order.
func (b *build) sweep(ctx context.Context, maxSizes []int32, step progress.Step) ([]topk.Buffer, error) {
	defer b.scope.Free()
	rows, lanes, largestFirst := b.measure.Rows(), b.format.lanes(), b.favoursLargeRows()
	shared, newPanel := b.newSharedState(maxSizes), b.format.panels()
	panelsBefore := func(rank int) int { return (min(rank, b.plan.head) + lanes - 1) / lanes }
	sweepers := make([]*sweeper, max(1, min(panelWorkers(b.format.lines()*rows.Width, rows.Entries()), panelsBefore(len(b.order)), memory.Room()/b.panelBytes())))
	parallel.Run(len(sweepers), func(i int) { sweepers[i] = newSweeper(shared, b.set, lanes, newPanel()) })
	for _, band := range b.source().bands() {
		panels, last := panelsBefore(int(band.To)), shared.rows[band.To-1]
		var started atomic.Int32
		err := parallel.Limited(ctx, len(sweepers), panels, 1, func() func(int) {
			s := sweepers[started.Add(1)-1]
			return func(i int) {
				if !largestFirst {
					i = panels - 1 - i
				}
				s.sweep(i*lanes, band)
				first := max(i*lanes, int(band.From))
				step.Add(int64(panelWork(b.measure, b.format, int(band.To)-first, int(last.start-shared.rows[first].start)+len(last.index))))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return shared.candidates, nil
}

func (b *build) panelBytes() int {
	return lineBytes * b.format.lines() * max(1, b.measure.Rows().Width)
}

// favoursLargeRows guesses whether a row's best neighbours are the largest rows,
// or rather those of its own size. Meeting them early spares most of the scoring.
func (b *build) favoursLargeRows() bool {
	profiles := b.measure.Profiles()
	largest, middling := profiles[b.order[0]].To, profiles[b.order[len(b.order)/2]].To
	return largest > middling || largest == middling && b.measure.UpperBound() != nil && b.measure.UpperBound().Sum == similarity.AB
}

// sweeper multiplies one panel after another with the later rows. It belongs to one goroutine.
type sweeper struct {
	*sharedState
	set   *kernel.Set
	lanes int
	panel panel
	// start is the rank of the first lane.
	start     int
	prefilter kernel.Prefilter
	passed    laneList
	// own gathers the lanes' candidates, and outbox those of the other rows, so
	// that locks are seldom taken.
	own      [kernel.ByteLanes]topk.Buffer
	outbox   []offer
	sums     []laneSums
	pair     similarity.Sums
	rejected rejectedRow
}

// outboxSize is the number of offers that are delivered together.
const outboxSize = 1024

func newSweeper(shared *sharedState, set *kernel.Set, lanes int, p panel) *sweeper {
	s := &sweeper{sharedState: shared, set: set, lanes: lanes, panel: p, prefilter: shared.bound.prefilter()}
	s.rejected.prefilter = s.prefilter
	for lane := range s.lanes {
		s.own[lane].Keys = make([]topk.Key, 0, topk.BufferSize(shared.k))
	}
	s.outbox = make([]offer, 0, outboxSize+s.lanes+topk.BufferSize(shared.k))
	s.sums = make([]laneSums, max(1, batchRows*min(1, len(shared.batches))))
	return s
}

// sweep compares the panel that begins at a rank with the later rows in a band, its own among them.
// The seeds count as part of the panel's own band.
func (s *sweeper) sweep(start int, band memory.Band) {
	s.start, s.rejected.rank = start, len(s.rows)
	members := s.rows[start:min(start+s.lanes, len(s.rows))]
	for lane, y := range members {
		s.panel.put(lane, y.entries)
		threshold := &s.thresholds[start+lane]
		s.prefilter.Size[lane], s.prefilter.Scale[lane] = s.bound.Span*float64(len(y.index)), y.scale
		s.prefilter.Threshold[lane], s.own[lane].Threshold = threshold.forPrefilter(), threshold.load()
	}
	s.rejected.prefilter.Size, s.rejected.prefilter.Scale = s.prefilter.Size, s.prefilter.Scale
	next, end := max(start+1, int(band.From)), int(band.To)
	for _, rank := range s.seeds {
		if rank >= next && band.Has(int32(start)) {
			s.sweepRow(rank)
		}
	}
	for i := range s.batches {
		if b := &s.batches[i]; next < min(b.to, end) {
			s.sweepBatch(b, next, min(b.to, end))
			next = b.to
		}
	}
	for rank := next; rank < end; rank++ {
		if !s.rows[rank].seed {
			s.sweepRow(rank)
		}
	}
	for lane, y := range members {
		s.panel.clear(y.entries)
		for _, candidate := range s.own[lane].Keys {
			s.outbox = append(s.outbox, offer{start + lane, candidate})
		}
		s.own[lane].Keys = s.own[lane].Keys[:0]
		s.flush()
		s.raise(start+lane, s.own[lane].Threshold)
	}
}

// needs reports whether this shard needs the panel's pairs with a rank.
func (s *sweeper) needs(rank int) bool { return s.rows[s.start].owned || s.rows[rank].owned }

func (s *sweeper) sweepRow(rank int) {
	if s.needs(rank) {
		s.panel.multiply(s.rows[rank].entries, false, &s.sums[0])
		s.filterAndScore(rank, &s.sums[0])
	}
}

func (s *sweeper) sweepBatch(b *batch, from, to int) {
	for block := range b.blocks {
		for rank := from; rank < to; rank++ {
			if !s.needs(rank) {
				continue
			}
			sums := &s.sums[rank-b.from]
			s.panel.multiply(b.part(s.rows[rank].entries, rank, block), block > 0, sums)
			if block == b.blocks-1 {
				s.filterAndScore(rank, sums)
			}
		}
	}
}
