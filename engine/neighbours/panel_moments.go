package neighbours

import (
	"slices"

	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// maxSquared is the greatest weight whose square fits a lane.
const maxSquared = 11

// momentFormat takes measures of kind Norms or Moments, on the values that
// byteFormat takes if their squares fit too. Each sum is the product of a power
// of the row's values with a power of the lanes', so a panel holds three powers.
type momentFormat struct{ byteFormat }

func (momentFormat) lines() int { return 3 }

func (f momentFormat) entryWork() float64 { return float64(f.measure.NumSums()) * f.slowdown() }

func (f momentFormat) panels() func() panel {
	weights, squares := f.weights(), memory.In[uint8](f.scope, f.measure.Rows().Entries())
	for i, weight := range weights {
		squares[i] = weight * weight
	}
	ones := slices.Repeat([]uint8{1}, f.measure.Rows().Size(f.order[0]))
	return func() panel {
		p := &momentPanel{byteFormat: f.byteFormat, run: kernel.ByteRun(f.largest), ones: ones, weights: weights, squares: squares}
		for power := range p.powers {
			p.powers[power] = memory.Alloc[kernel.ByteLine](f.measure.Rows().Width)
		}
		return p
	}
}

type momentPanel struct {
	byteFormat
	run                    int
	ones, weights, squares []uint8
	powers                 [3][]kernel.ByteLine
}

func (p *momentPanel) put(lane int, row entries) {
	for i, c := range row.index {
		at := row.start + int64(i)
		p.powers[0][c][lane], p.powers[1][c][lane], p.powers[2][c][lane] = 1, p.weights[at], p.squares[at]
	}
}

func (p *momentPanel) clear(row entries) {
	for _, lines := range p.powers {
		clearLines(lines, row.index)
	}
}

func (p *momentPanel) multiply(row entries, add bool, sums *laneSums) {
	unit := float64(p.unit)
	sum := func(place int, weights []uint8, power int, scale float64) {
		p.set.ByteProducts(p.powers[power], row.index, weights, p.run, scale, add, &sums[place])
	}
	sum(similarity.AB, p.weights[row.start:], 1, unit*unit)
	sum(similarity.AA, p.squares[row.start:], 0, unit*unit)
	sum(similarity.BB, p.ones, 2, unit*unit)
	if p.measure.Kind() == similarity.Moments {
		sum(similarity.A, p.weights[row.start:], 0, unit)
		sum(similarity.B, p.ones, 1, unit)
	}
	if p.measure.ReadsOverlap() {
		p.set.ByteCounts(p.powers[0], row.index, add, &sums[similarity.N])
	}
}
