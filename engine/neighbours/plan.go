package neighbours

import (
	"math"
	"sync"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// plan splits the ranks into head and tail. Work is in nanoseconds on one core.
// The figures below need only be roughly right: no result depends on them.
type plan struct {
	head                   int
	sweepWork, scatterWork float64
}

func (p plan) work() float64 { return p.sweepWork + p.scatterWork }

const (
	// visitWork is what a row costs a panel, whatever its size.
	visitWork = 30
	// laneWork is what each lane adds to that, in filtering and in the few scores that follow.
	laneWork = 0.5
	// scoreWork is what it costs to score a pair, and to offer it to a row.
	scoreWork = 6
	// productWork is what it costs to add a product to a cell, and scanWork to scan a cell.
	productWork = 0.6
	scanWork    = 0.12
	// indexWork is what an entry of the tail costs, if it needs columns of its own.
	indexWork = 25
	// sharedRowWork is what it costs to ready a row for sweeping.
	sharedRowWork = 200
	// farWork is the extra cost of a random access beyond the caches, which hold cacheBytes.
	farWork    = 5
	cacheBytes = 8 << 20
)

// farShare is the share of random accesses to so many bytes that miss the caches.
func farShare(bytes int) float64 { return max(0, 1-cacheBytes/float64(max(1, bytes))) }

// cheapestPlan tries every head of whole panels, from none to the whole table, as far as a panel
// and the rows' candidates fit in memory.
func (b *build) cheapestPlan() plan {
	m, rows := b.measure, b.measure.Rows()
	best := plan{scatterWork: b.scatterWork(len(b.order), filteredUpdates(m))}
	if b.format == nil {
		return best
	}
	lanes, entries, sweepWork := b.format.lanes(), rows.Entries(), float64(len(b.order))*sharedRowWork
	updates := sync.OnceValue(func() []float64 { return b.tailUpdates(lanes) })
	room := memory.Room()
	for start := 0; start < len(b.order); start += lanes {
		if candidates := len(b.order) * min(start+lanes, topk.BufferSize(b.k)); b.panelBytes()+8*candidates > room {
			break
		}
		if sweepWork += panelWork(m, b.format, len(b.order)-start, entries); sweepWork > best.work() {
			break
		}
		head := min(start+lanes, len(b.order))
		for _, x := range b.order[start:head] {
			entries -= rows.Size(x)
		}
		p := plan{head, sweepWork + float64(entries)*indexWork, b.scatterWork(len(b.order)-head, updates()[start/lanes+1])}
		if p.work() < best.work() {
			best = p
		}
	}
	return best
}

// totalUpdates is the number of additions in a scatter of all rows: n² for a column of n entries.
func totalUpdates(columns *matrix.CSR) (updates float64) {
	for c := range int32(columns.Rows()) {
		updates += float64(columns.Size(c)) * float64(columns.Size(c))
	}
	return updates
}

// tailUpdates estimates totalUpdates without the rows of no panel, of one panel,
// and so on. It reads a systematic sample of the columns, drawn by their updates.
func (b *build) tailUpdates(lanes int) []float64 {
	const draws = 64
	columns, updates := b.measure.Columns(), make([]float64, len(b.order)/lanes+2)
	step := totalUpdates(columns) / draws
	inPanel, ahead := make([]float64, len(updates)), step/2
	for c := range int32(columns.Rows()) {
		n := float64(columns.Size(c))
		if ahead -= n * n; ahead >= 0 {
			continue
		}
		weight := math.Ceil(-ahead/step) * step
		ahead += weight
		clear(inPanel)
		for _, y := range columns.Row(c).Index {
			inPanel[int(b.ranks[y])/lanes]++
		}
		for panel, left := 0, n; left > 0; panel, left = panel+1, left-inPanel[panel] {
			updates[panel] += weight * (left / n) * (left / n)
		}
	}
	return updates
}

// scatterWork is the work of a scatter among so many rows.
func (b *build) scatterWork(rows int, updates float64) float64 {
	m := b.measure
	if rows == 0 {
		return 0
	}
	all, pairs := float64(m.Rows().Rows()), float64(rows)*float64(rows)
	if m.Reach() != similarity.AllPairs {
		pairs *= -math.Expm1(-updates / pairs)
	}
	if b.products {
		return updates*(productWork+farWork*farShare(8*m.Rows().Rows())) + min(pairs*scoreWork/2, float64(rows)*all*scanWork)
	}
	return updates*(productWork+0.3*float64(m.NumSums())+farWork*farShare(8*m.NumSums()*m.Rows().Rows())) + pairs*scoreWork
}

// panelWork is the work of one panel against so many rows and entries.
func panelWork(m *similarity.Measure, f format, rows, entries int) float64 {
	rowWork := visitWork + float64(f.lanes())*laneWork
	if m.UpperBound() == nil {
		rowWork += float64(f.lanes()) * scoreWork / 2
	}
	if terms, ok := f.(termFormat); ok {
		return float64(rows)*rowWork + terms.fillWork(rows, entries)
	}
	return float64(rows)*rowWork + float64(entries)*(f.entryWork()+farWork*farShare(lineBytes*f.lines()*m.Rows().Width))
}
