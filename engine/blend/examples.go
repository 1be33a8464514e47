package blend

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/selection"
)

// The candidates of an example, beside its targets. The best items are all there. The others are
// an importance sample, which estimates their part of the softmax's denominator.
const (
	bestCandidates     = 48
	personalCandidates = 32
	otherCandidates    = 24
	maxCandidates      = maxTargets + bestCandidates + personalCandidates + otherCandidates
)

// tailWeight is how much a candidate counts unless it is among the best. Only the top of a list is
// ever seen, and a plain likelihood would spend the weights on the order of all the rest.
const tailWeight = 0.2

// example is a case, cut down to what its likelihood needs.
type example struct {
	items   []ItemFeatures
	entries []EntryFeatures
	history historyFeatures
	// candidates starts with the targets. Each has the weight of counts[i] items.
	candidates []int32
	counts     []float32
	targets    int
	// rows, columns and values are the query's rows in compressed sparse form. They keep only
	// the candidates, and a column is a place in candidates.
	rows    []exampleRow
	columns []uint8
	values  []float32
}

// weight is the mean weight of the targets.
func (e *example) weight() (sum float64) {
	for _, count := range e.counts[:e.targets] {
		sum += float64(count)
	}
	return sum / float64(e.targets)
}

type exampleRow struct {
	signal     Signal
	entry, end int32
}

// examples scores the cases with the holdout's weights, for lists with or without repeats. Cases whose
// targets cannot be in such a list are left out.
func (h *holdout) examples(ctx context.Context, repeats bool) ([]example, error) {
	r, items := h.ranker(), len(h.model.Items)
	// Half of the draws go by the base. The rest are uniform, so that the fit sees any kind of item that it raises.
	var total float64
	for _, base := range r.itemWeights[0]().bases {
		total += float64(base)
	}
	cumulative := make([]float64, items+1)
	for item, base := range r.itemWeights[0]().bases {
		cumulative[item+1] = cumulative[item] + (float64(base)+total/float64(items))*float64(1-h.model.Items[item][itemUnsold])
	}
	examples := make([]example, len(h.split.cases))
	err := parallel.Each(ctx, len(examples), 16, func() func(int) {
		m := &exampleMaker{selection: selection.New(items), cumulative: cumulative, columns: make([]uint8, items), source: rand.NewPCG(0, 0)}
		m.personal = make([]scoredItem, items)
		return func(i int) {
			c := &h.split.cases[i]
			if targets := h.openCandidates(m.selection, c, repeats); len(targets) > 0 {
				q := r.Query(h.userOf(c), repeats)
				defer q.Release()
				m.source.Seed(uint64(i), 2)
				examples[i] = m.example(q, targets)
			}
		}
	})
	return slices.DeleteFunc(examples, func(e example) bool { return e.targets == 0 }), err
}

type exampleMaker struct {
	selection *selection.Selection
	// cumulative holds where each item's stretch of the sampling distribution starts, and then their end.
	cumulative []float64
	// columns holds each candidate's place plus one, and is 0 between examples.
	columns  []uint8
	source   *rand.PCG
	personal []scoredItem
	scratch  example
}

func (m *exampleMaker) example(q *Query, targets []int32) example {
	e := example{items: q.ranker.model.Items, history: q.history, targets: len(targets), candidates: make([]int32, 0, maxCandidates), counts: make([]float32, 0, maxCandidates)}
	m.chooseCandidates(&e, q, targets)
	s := &m.scratch
	s.entries, s.rows, s.columns, s.values = s.entries[:0], s.rows[:0], s.columns[:0], s.values[:0]
	places := make([]int32, len(q.entries))
	for i := range q.rows {
		t := &q.rows[i]
		start := len(s.columns)
		if m.appendCandidates(t.Row, t.scale); len(s.columns) == start {
			continue
		}
		if places[t.entry] == 0 {
			s.entries = append(s.entries, q.entries[t.entry].features)
			places[t.entry] = int32(len(s.entries))
		}
		s.rows = append(s.rows, exampleRow{t.signal, places[t.entry] - 1, int32(len(s.columns))})
	}
	for _, item := range e.candidates {
		m.columns[item] = 0
	}
	e.entries, e.rows, e.columns, e.values = slices.Clone(s.entries), slices.Clone(s.rows), slices.Clone(s.columns), slices.Clone(s.values)
	return e
}

// appendCandidates adds a row's entries for the candidates to the scratch example.
func (m *exampleMaker) appendCandidates(row matrix.Row, scale float32) {
	s, places, n := &m.scratch, m.columns, len(m.scratch.columns)
	columns, values := slices.Grow(s.columns, row.Len())[:n+row.Len()], slices.Grow(s.values, row.Len())[:n+row.Len()]
	for i, item := range row.Index {
		place := places[item]
		columns[n], values[n] = place-1, scale*row.Values[i]
		n += one(place > 0)
	}
	s.columns, s.values = columns[:n], values[:n]
}

func (m *exampleMaker) chooseCandidates(e *example, q *Query, targets []int32) {
	s := m.selection
	add := func(item int32, count float64) {
		e.candidates, e.counts = append(e.candidates, item), append(e.counts, float32(count*tailWeight))
		m.columns[item] = uint8(len(e.candidates))
		s.Open.Remove(item)
	}
	s.Begin(bestCandidates)
	q.Offer(s, true)
	for _, item := range targets {
		add(item, 1)
	}
	for _, key := range s.Best.Sorted() {
		if m.columns[key.Index()] == 0 {
			add(key.Index(), 1)
		}
		e.counts[m.columns[key.Index()]-1] = 1
	}

	// Systematic sampling, in proportion to the score. An item that is drawn stands for 1/(its chance) items.
	random := rand.New(m.source)
	personal, total := m.openPersonal(q), 0.0
	for _, c := range personal {
		total += float64(c.score)
	}
	stride := total / (personalCandidates - 1)
	left := stride * random.Float64()
	for _, c := range personal {
		if left -= float64(c.score); left < 0 {
			add(c.item, max(1, stride/float64(c.score)))
			left = math.Mod(left, stride) + stride
		}
	}
	stride = m.cumulative[len(m.cumulative)-1] / otherCandidates
	for i, start := 0, random.Float64(); i < otherCandidates; i++ {
		item := int32(max(0, sort.SearchFloat64s(m.cumulative[:len(m.cumulative)-1], (start+float64(i))*stride)-1))
		if s.Open.Has(item) && !q.Personal(item) {
			add(item, max(1, stride/(m.cumulative[item+1]-m.cumulative[item])))
		}
	}
}

type scoredItem struct {
	item  int32
	score float32
}

// openPersonal returns the open items that are Personal, until its next call.
func (m *exampleMaker) openPersonal(q *Query) []scoredItem {
	personal, n := m.personal, 0
	for _, item := range q.touched {
		personal[n].item = item
		n += one(q.Personal(item))
	}
	if q.dense {
		for item, sum := range q.sums {
			personal[n].item = int32(item)
			n += one(sum > 0)
		}
	}
	open := 0
	for _, c := range personal[:n] {
		personal[open] = scoredItem{c.item, q.Score(c.item)}
		open += one(m.selection.Open.Has(c.item))
	}
	return personal[:open]
}
