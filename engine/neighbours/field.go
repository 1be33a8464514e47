package neighbours

import (
	"math"
	"sync"
	"sync/atomic"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/similarity"
)

// field is what all of a build's sweepers share: the rows in rank order, and
// the best candidates that each has been offered so far.
type field struct {
	measure     *similarity.Measure
	ceiling     ceiling
	k, places   int
	needsShared bool
	// hasBot is set if one column has most of the rows.
	hasBot  bool
	rows    []rankedRow
	batches []batch

	lists []shortlist
	bars  []bar
	// locks guard the lists, one for each stripe of ranks.
	locks []sync.Mutex
}

const stripeRows = 16

// rankedRow is what a sweep reads of a row.
type rankedRow struct {
	entries
	// cost is the row's part in kernel.Sieve as a neighbour.
	cost    float64
	id      int32
	owned   bool
	profile similarity.Profile
}

// bar follows a list's floor, and is read without the lock. A stale value only
// lets through a candidate that the list then turns away.
type bar struct{ floor, needBits atomic.Uint64 }

// need is the row's part in kernel.Sieve: what a pair's ceiling must reach.
func (b *bar) need() float64 { return math.Float64frombits(b.needBits.Load()) }

// offer is a candidate for the row of a rank.
type offer struct {
	rank      int
	candidate key
}

func (b *build) newField(room []int32) *field {
	m, ranks := b.measure, len(b.order)
	f := &field{
		measure: m, ceiling: ceilingOf(m), k: b.k, places: m.Places(), needsShared: m.Reach() == similarity.SharedOnly && m.ReadsOverlap(),
		lists: make([]shortlist, ranks), bars: make([]bar, ranks), locks: make([]sync.Mutex, ranks/stripeRows+1),
	}
	for c := range int32(m.Columns().Rows()) {
		f.hasBot = f.hasBot || m.Columns().Size(c) > ranks/2
	}
	f.rows = b.rankedRows(f)
	f.batches = batches(f.rows, m.Rows().Width, max(1, b.blockLines/b.format.lines()))

	// A list that can hold all of its offers is never thinned.
	capacity := func(rank int) int {
		offers := int(room[b.order[rank]])
		if offers == b.k {
			offers = ranks
		}
		if rank >= b.plan.head {
			offers = min(offers, b.plan.head)
		}
		return min(offers+1, shortlistRoom(b.k))
	}
	total := 0
	for rank := range ranks {
		total += capacity(rank)
	}
	keys := matrix.Alloc[key](total)
	for rank := range ranks {
		n := capacity(rank)
		if f.lists[rank].keys, keys = keys[:0:n], keys[n:]; !b.owns(rank) {
			f.raise(rank, math.MaxUint64)
		}
	}
	return f
}

// shortRow is the size up to which a row's columns are copied in rank order.
// Fetching them from all over the matrix would cost more than multiplying them.
const shortRow = 128

func (b *build) rankedRows(f *field) []rankedRow {
	rows, profiles := b.measure.Rows(), b.measure.Profiles()
	short := 0
	for _, x := range b.order {
		short += one(rows.Size(x) <= shortRow) * rows.Size(x)
	}
	ranked, copied, start := make([]rankedRow, len(b.order)), matrix.Alloc[int32](short)[:0], int64(0)
	for rank, x := range b.order {
		index := rows.Row(x).Index
		if len(index) <= shortRow {
			copied = append(copied, index...)
			index = copied[len(copied)-len(index):]
		}
		ranked[rank] = rankedRow{entries{index, start}, f.ceiling.cost(&profiles[x]), x, b.owns(rank), profiles[x]}
		start += int64(len(index))
	}
	return ranked
}

// deliver adds offers to their rows' lists.
func (f *field) deliver(offers []offer) {
	for len(offers) > 0 {
		stripe, done := offers[0].rank/stripeRows, 0
		f.locks[stripe].Lock()
		for ; done < len(offers) && offers[done].rank/stripeRows == stripe; done++ {
			if rank := offers[done].rank; f.lists[rank].offer(offers[done].candidate) {
				f.lists[rank].thin(f.k)
				f.publish(rank)
			}
		}
		f.locks[stripe].Unlock()
		offers = offers[done:]
	}
}

// raise lifts a list's floor to one that the candidates delivered to it justify.
func (f *field) raise(rank int, floor key) {
	f.locks[rank/stripeRows].Lock()
	defer f.locks[rank/stripeRows].Unlock()
	if floor > f.lists[rank].floor {
		f.lists[rank].floor = floor
		f.publish(rank)
	}
}

func (f *field) publish(rank int) {
	floor := f.lists[rank].floor
	f.bars[rank].floor.Store(floor)
	f.bars[rank].needBits.Store(math.Float64bits(f.ceiling.need(floor, &f.rows[rank].profile)))
}
