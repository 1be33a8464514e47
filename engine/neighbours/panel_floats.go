package neighbours

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// floatFormat takes any values.
type floatFormat struct{ source }

func (floatFormat) lanes() int { return kernel.FloatLanes }

func (f floatFormat) entryWork() float64 {
	work := map[similarity.Kind]float64{similarity.Products: 1.5, similarity.Norms: 2.7, similarity.Moments: 4.7}[f.measure.Kind()]
	return (work + 0.7*float64(one(f.measure.ReadsOverlap()))) * f.slowdown()
}

func (f floatFormat) panels() func() panel {
	m := f.measure
	weights := perEntry(f.source, 0, func(x int32, row matrix.Row, into []float32) {
		for i, value := range row.Values {
			into[i] = m.Transform(value, &m.Profiles()[x], row.Index[i])
		}
	})
	return func() panel {
		return &floatPanel{f.set, m.Kind(), m.ReadsOverlap(), weights, memory.Alloc[kernel.FloatLine](m.Rows().Width)}
	}
}

type floatPanel struct {
	set     *kernel.Set
	kind    similarity.Kind
	counts  bool
	weights []float32
	lines   []kernel.FloatLine
}

func (p *floatPanel) put(lane int, row entries) {
	for i, c := range row.index {
		p.lines[c][lane] = present(p.weights[row.start+int64(i)])
	}
}

// present turns zero into the −0 by which a panel tells it from a gap.
func present(value float32) float32 {
	if value == 0 {
		return float32(math.Copysign(0, -1))
	}
	return value
}

func (p *floatPanel) clear(row entries) { clearLines(p.lines, row.index) }

func (p *floatPanel) multiply(row entries, add bool, sums *laneSums) {
	weights := p.weights[row.start:]
	if p.kind == similarity.Products {
		p.set.FloatProducts(p.lines, row.index, weights, add, &sums[similarity.AB])
	} else {
		p.set.FloatNorms(p.lines, row.index, weights, add, &sums[similarity.AB], &sums[similarity.AA], &sums[similarity.BB])
	}
	if p.kind == similarity.Moments {
		p.set.FloatTotals(p.lines, row.index, weights, add, &sums[similarity.A], &sums[similarity.B])
	}
	if p.counts {
		p.set.FloatCounts(p.lines, row.index, add, &sums[similarity.N])
	}
}
