package neighbours

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// termFormat takes measures of kind Terms, on data with few distinct values. A
// column has a line for each of those levels, which holds the lanes' terms with
// it, so that an entry only has to pick its line.
type termFormat struct{ source }

func (termFormat) lanes() int { return kernel.FloatLanes }

func (f termFormat) lines() int { return len(f.measure.Levels()) * (f.measure.NumSums() - 1) }

func (f termFormat) entryWork() float64 { return 1.5 * float64(f.measure.NumSums()) * f.slowdown() }

func (f termFormat) panels() func() panel {
	m, levels := f.measure, f.measure.Levels()
	codes := matrix.Alloc[uint8](m.Rows().Entries())
	f.eachRow(func(_ int32, row matrix.Row, start int64) {
		for i, value := range row.Values {
			codes[start+int64(i)] = levelOf(levels, value)
		}
	})
	ones := slices.Repeat([]float32{1}, m.Rows().Size(f.order[0]))
	return func() panel {
		p := &termPanel{source: f.source, levels: levels, codes: codes, ones: ones, picked: make([]int32, len(ones))}
		for range m.NumSums() - 1 {
			p.terms = append(p.terms, matrix.Alloc[kernel.FloatLine](len(levels)*m.Rows().Width))
		}
		return p
	}
}

// levelOf returns a value's place among the sorted levels.
func levelOf(levels []float32, value float32) (place uint8) {
	for _, level := range levels {
		place += uint8(one(level < value))
	}
	return place
}

type termPanel struct {
	source
	levels []float32
	codes  []uint8
	// terms holds the lines of each place in Sums after N.
	terms  [][]kernel.FloatLine
	ones   []float32
	picked []int32
}

func (p *termPanel) put(lane int, row entries) {
	for i, c := range row.index {
		b := float64(p.levels[p.codes[row.start+int64(i)]])
		for level, a := range p.levels {
			term := p.measure.Term(float64(a), b, c)
			for t, lines := range p.terms {
				lines[int(c)*len(p.levels)+level][lane] = present(float32(term[1+t]))
			}
		}
	}
}

func (p *termPanel) clear(row entries) {
	for _, lines := range p.terms {
		for _, c := range row.index {
			clear(lines[int(c)*len(p.levels):][:len(p.levels)])
		}
	}
}

func (p *termPanel) multiply(row entries, add bool, sums *laneSums) {
	picked, codes, levels := p.picked[:len(row.index)], p.codes[row.start:][:len(row.index)], int32(len(p.levels))
	for i, c := range row.index {
		picked[i] = c*levels + int32(codes[i])
	}
	for t, lines := range p.terms {
		p.set.FloatProducts(lines, picked, p.ones, add, &sums[1+t])
	}
	if p.measure.ReadsOverlap() {
		p.set.FloatCounts(p.terms[0], picked, add, &sums[similarity.N])
	}
}
