package recommend

import (
	"cmp"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// layout says how a table is cut into tiers.
type layout struct {
	// first is the number of candidates in the first tier. Each further one doubles the total.
	first int
	// sketched is the number of tiers that are read often enough to deserve a sketch.
	sketched int
}

func usualLayout() layout {
	if !hasVectors {
		return layout{first: 128}
	}
	return layout{first: 4096, sketched: 2}
}

// tier is a part of an item table, turned round: for each item, the tier's
// candidates that have it as a neighbour. The first tier holds the candidates
// that score highest for most users. Once those have set the score to beat,
// bounds show that most other tiers cannot reach it, and they are never read.
type tier struct {
	candidates []int32
	// lists has a row for each item, and a column for each of the candidates.
	lists *matrix.CSR
	// peaks holds the greatest |weight| in each row of lists.
	peaks []float32
	// reach is the greatest Σ|weight| of a candidate.
	reach float64
	// longest is the most neighbours of a candidate.
	longest int
	// sketch may be nil.
	sketch *sketch
}

// newTiers cuts a table into tiers of growing size.
func newTiers(table *matrix.CSR, users []float32, l layout) []tier {
	order, promise := make([]int32, table.Rows()), make([]float64, table.Rows())
	for i := range order {
		order[i] = int32(i)
		promise[i] = dot(table.Row(int32(i)), users)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(promise[b], promise[a]) })
	var tiers []tier
	for start := 0; start < len(order); {
		end := min(len(order), max(l.first, 2*start))
		t := newTier(table, order[start:end])
		if len(tiers) < l.sketched {
			t = newTier(table, grouped(&t, table))
			t.sketch = newSketch(&t)
		}
		tiers, start = append(tiers, t), end
	}
	return tiers
}

func newTier(table *matrix.CSR, candidates []int32) tier {
	t := tier{candidates: candidates, peaks: make([]float32, table.Width)}
	// CSR.Transpose would need a copy of these rows, as large as the result.
	ends := make([]int64, table.Width+2)
	for _, candidate := range candidates {
		for _, neighbour := range table.Row(candidate).Index {
			ends[neighbour+2]++
		}
	}
	for i := 2; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	index, values := make([]int32, ends[len(ends)-1]), make([]float32, ends[len(ends)-1])
	for place, candidate := range candidates {
		row, reach := table.Row(candidate), 0.0
		for e, neighbour := range row.Index {
			at, size := ends[neighbour+1], math.Abs(float64(row.Values[e]))
			index[at], values[at], ends[neighbour+1] = int32(place), row.Values[e], at+1
			if reach += size; float32(size) > t.peaks[neighbour] {
				t.peaks[neighbour] = float32(size)
			}
		}
		t.reach, t.longest = max(t.reach, reach), max(t.longest, row.Len())
	}
	t.lists = &matrix.CSR{Width: len(candidates), Offsets: ends[:table.Width+1], Index: index, Values: values}
	return t
}

func (t *tier) holdsAny(items []int32) bool {
	return slices.ContainsFunc(items, func(item int32) bool { return t.lists.Size(item) > 0 })
}

// bounds hold for the size of what each of a tier's candidates gets from a history.
type bounds struct {
	// term bounds what one item adds, and terms is the sum of those bounds.
	term, terms float64
	score       float64
}

func (t *tier) bounds(history matrix.Row) (b bounds) {
	// The bits of positive numbers are ordered as the numbers are, and quicker to compare.
	var term uint64
	var greatest uint32
	values := history.Values[:len(history.Index)]
	for e, item := range history.Index {
		size := math.Float32bits(values[e]) &^ (1 << 31)
		product := float64(math.Float32frombits(size)) * float64(t.peaks[item])
		b.terms, term, greatest = b.terms+product, max(term, math.Float64bits(product)), max(greatest, size)
	}
	b.term, b.score = math.Float64frombits(term), min(b.terms, float64(math.Float32frombits(greatest))*t.reach)
	return b
}

// mayReach is a closer bound for a long history, of which a candidate has only a
// few items. Each of those adds at most an allowance, and whatever it has beyond that.
func (t *tier) mayReach(history matrix.Row, floor float64) bool {
	if history.Len() <= 2*t.longest {
		return true
	}
	most := floor / 3
	allowance := most / float64(t.longest)
	for e, item := range history.Index {
		beyond := math.Abs(float64(history.Values[e]))*float64(t.peaks[item]) - allowance
		if most += (beyond + math.Abs(beyond)) / 2; most >= floor {
			return true
		}
	}
	return false
}

// offerTiers scores each candidate by those of its neighbours that are in the history.
func (s *selection) offerTiers(history matrix.Row, tiers []tier) {
	for i := range tiers {
		t := &tiers[i]
		b := t.bounds(history)
		if b.score < s.floor || !t.mayReach(history, s.floor) {
			continue
		}
		if t.sketch == nil || !s.offerSketched(history, t, b) {
			s.offerColumns(history, t.lists, t.candidates)
		}
	}
}
