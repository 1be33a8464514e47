package neighbours

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// sharedState is what the threads of a sweep share: the rows in rank order, and
// the best candidates that each has been offered so far.
type sharedState struct {
	measure    *similarity.Measure
	bound      bound
	k, numSums int
	// skipsDisjoint is set if pairs with no shared column must not be scored.
	skipsDisjoint bool
	rows          []rankedRow
	batches       []batch
	// seeds are the ranks that each panel meets first, in ascending order.
	seeds []int

	candidates []topk.Buffer
	thresholds []threshold
	// locks guard candidates, one for each stripeRows ranks.
	locks []sync.Mutex
}

const stripeRows = 16

// rankedRow is what a sweep reads of a row.
type rankedRow struct {
	entries
	// scale is the row's Scale in a kernel.Prefilter.
	scale       float64
	id          int32
	owned, seed bool
	profile     similarity.Profile
}

// threshold is a copy of a buffer's threshold that is read without the lock. A
// stale value only lets through a candidate that the buffer then rejects.
type threshold struct {
	key           atomic.Int64
	prefilterBits atomic.Uint64
}

func (t *threshold) load() topk.Key { return topk.Key(t.key.Load()) }

// forPrefilter returns the row's Threshold in a kernel.Prefilter.
func (t *threshold) forPrefilter() float64 { return math.Float64frombits(t.prefilterBits.Load()) }

// offer is a candidate for the row of a rank.
type offer struct {
	rank      int
	candidate topk.Key
}

func (b *build) newSharedState(maxSizes []int32) *sharedState {
	m, ranks := b.measure, len(b.order)
	s := &sharedState{
		measure: m, bound: boundOf(m), k: b.k, numSums: m.NumSums(), skipsDisjoint: m.Reach() == similarity.SharedOnly && m.ReadsOverlap(),
		candidates: make([]topk.Buffer, ranks), thresholds: make([]threshold, ranks), locks: make([]sync.Mutex, ranks/stripeRows+1),
	}
	s.rows = b.rankedRows(s.bound)
	s.batches = batches(s.rows, m.Rows().Width, max(1, b.blockLines/b.format.lines()))
	s.seeds = b.seeds(len(s.batches) * batchRows)
	for _, rank := range s.seeds {
		s.rows[rank].seed = true
	}

	// A buffer that can hold all of its offers is never pruned.
	capacity := func(rank int) int {
		offers := int(maxSizes[b.order[rank]])
		if offers == b.k {
			offers = ranks
		}
		if rank >= b.plan.head {
			offers = min(offers, b.plan.head)
		}
		return min(offers+1, topk.BufferSize(b.k))
	}
	total := 0
	for rank := range ranks {
		total += capacity(rank)
	}
	keys := memory.Alloc[topk.Key](total)
	for rank := range ranks {
		n := capacity(rank)
		if s.candidates[rank].Keys, keys = keys[:0:n], keys[n:]; maxSizes[b.order[rank]] == 0 {
			s.raise(rank, topk.NewKey(float32(math.Inf(1)), 0))
		}
	}
	return s
}

// seeds returns the smallest rows of a huge column, such as a bot's or a guest account's.
// They are the best neighbours of its other rows. If they came last, each row before
// them would be a new best, and would be scored. No seed has a rank below least.
func (b *build) seeds(least int) (ranks []int) {
	columns, largest := b.measure.Columns(), int32(0)
	for c := range int32(columns.Rows()) {
		if columns.Size(c) > columns.Size(largest) {
			largest = c
		}
	}
	for _, y := range columns.Row(largest).Index {
		if rank := int(b.ranks[y]); rank >= least {
			ranks = append(ranks, rank)
		}
	}
	if len(ranks) < hugeColumn*b.k {
		return nil
	}
	slices.Sort(ranks)
	return ranks[len(ranks)-2*b.k:]
}

// hugeColumn is the size of a column, in multiples of k, beside which 2k extra scores are negligible.
const hugeColumn = 100

// shortRow is the size up to which a row's columns are copied in rank order.
// Fetching them from all over the matrix would cost more than multiplying them.
// From a file, that holds for every row.
const shortRow = 128

func (b *build) rankedRows(bound bound) []rankedRow {
	rows, profiles := b.measure.Rows(), b.measure.Profiles()
	firstCopied := slices.IndexFunc(b.order, func(x int32) bool { return rows.Size(x) <= shortRow || memory.Spilling() })
	if firstCopied < 0 {
		firstCopied = len(b.order)
	}
	copied := perEntry(b.source(), int32(firstCopied), func(_ int32, row matrix.Row, into []int32) { copy(into, row.Index) })
	ranked, start := make([]rankedRow, len(b.order)), int64(0)
	for rank, x := range b.order {
		index := rows.Row(x).Index
		if rank >= firstCopied {
			index, copied = copied[:len(index)], copied[len(index):]
		}
		ranked[rank] = rankedRow{entries{index, start, rank}, bound.scale(&profiles[x]), x, b.owns(rank), false, profiles[x]}
		start += int64(len(index))
	}
	return ranked
}

// deliver adds offers to their rows' buffers.
func (s *sharedState) deliver(offers []offer) {
	for len(offers) > 0 {
		stripe, done := offers[0].rank/stripeRows, 0
		s.locks[stripe].Lock()
		for ; done < len(offers) && offers[done].rank/stripeRows == stripe; done++ {
			if rank := offers[done].rank; s.candidates[rank].Push(offers[done].candidate) {
				s.candidates[rank].Prune(s.k)
				s.publish(rank)
			}
		}
		s.locks[stripe].Unlock()
		offers = offers[done:]
	}
}

// raise lifts a row's threshold to a key that k of its delivered candidates reach.
func (s *sharedState) raise(rank int, key topk.Key) {
	s.locks[rank/stripeRows].Lock()
	defer s.locks[rank/stripeRows].Unlock()
	if key > s.candidates[rank].Threshold {
		s.candidates[rank].Threshold = key
		s.publish(rank)
	}
}

func (s *sharedState) publish(rank int) {
	key := s.candidates[rank].Threshold
	s.thresholds[rank].key.Store(int64(key))
	s.thresholds[rank].prefilterBits.Store(math.Float64bits(s.bound.threshold(key.Score(), &s.rows[rank].profile)))
}
