package neighbours

import (
	"math"

	"kindred.dev/kindred/engine/similarity"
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
	// scoreWork is what it costs to score a pair, and to offer it to a row.
	scoreWork = 6
	// indexWork is what an entry of the tail costs, if it needs columns of its own.
	indexWork = 25
	// sharedRowWork is what it costs to ready a row for sweeping.
	sharedRowWork = 200
	// farWork is the extra cost of a random access beyond the caches, which hold cacheBytes.
	farWork    = 5
	cacheBytes = 16 << 20
)

// farShare is the share of random accesses to so many bytes that miss the caches.
func farShare(bytes int) float64 { return max(0, 1-cacheBytes/float64(max(1, bytes))) }

// cheapestPlan tries every head, from the whole table down to none.
func cheapestPlan(m *similarity.Measure, order []int32, f format) plan {
	rows, lanes := m.Rows(), 1
	if f != nil {
		lanes = f.lanes()
	}
	sweeps := sweepWorks(m, order, f)
	best := plan{head: len(order), sweepWork: sweeps[len(sweeps)-1]}
	updateWork := 1.2 + 0.3*float64(m.NumSums()) + farWork*farShare(8*m.NumSums()*rows.Rows())
	// A column of n entries in the tail costs a scatter n² updates.
	inTail, updates, entries := make([]int32, rows.Width), 0.0, 0
	for head := len(order) - 1; head >= 0; head-- {
		added := 0
		entries += rows.Size(order[head])
		for _, c := range rows.Row(order[head]).Index {
			added += 2*int(inTail[c]) + 1
			inTail[c]++
		}
		if updates += float64(added); head%lanes != 0 {
			continue
		}
		pairs := float64(len(order)-head) * float64(len(order)-head)
		if m.Reach() != similarity.AllPairs {
			pairs *= -math.Expm1(-updates / pairs)
		}
		p := plan{head, sweeps[head/lanes], updates*updateWork + pairs*scoreWork}
		if head > 0 {
			p.sweepWork += float64(entries)*indexWork + float64(len(order))*sharedRowWork
		}
		if p.work() < best.work() {
			best = p
		}
		if p.scatterWork > best.work() {
			break
		}
	}
	return best
}

// sweepWorks returns the work of sweeping with no panel, one panel, and so on.
func sweepWorks(m *similarity.Measure, order []int32, f format) []float64 {
	works := []float64{0}
	if f == nil {
		for range order {
			works = append(works, math.Inf(1))
		}
		return works
	}
	rows := m.Rows()
	entries := rows.Entries()
	for start := 0; start < len(order); start += f.lanes() {
		works = append(works, works[len(works)-1]+panelWork(m, f, len(order)-start, entries))
		for _, x := range order[start:min(start+f.lanes(), len(order))] {
			entries -= rows.Size(x)
		}
	}
	return works
}

// panelWork is the work of one panel against so many rows and entries.
func panelWork(m *similarity.Measure, f format, rows, entries int) float64 {
	rowWork := float64(visitWork)
	if m.UpperBound() == nil {
		rowWork += float64(f.lanes()) * scoreWork / 2
	}
	return float64(rows)*rowWork + float64(entries)*(f.entryWork()+farWork*farShare(lineBytes*f.lines()*m.Rows().Width))
}
