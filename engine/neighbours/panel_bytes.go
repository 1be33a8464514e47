package neighbours

import (
	"slices"
	"sync/atomic"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
)

// byteFormat takes values that are small multiples of a unit, as stars are. It
// has no weights if only the presence of an entry counts.
type byteFormat struct {
	source
	weights []uint8
	// scale turns the product of two weights into that of their values.
	scale   float64
	run     int
	largest uint8
}

// encode reports whether every value is a multiple of unit that fits a lane.
func (f *byteFormat) encode(unit float32) bool {
	// A zero cannot be told from a missing entry.
	least, perUnit := int32(one(f.measure.ReadsOverlap())), 1/unit
	var failed atomic.Bool
	largest := make([]uint8, f.measure.Rows().Rows())
	f.eachRow(func(x int32, row matrix.Row, start int64) {
		if failed.Load() {
			return
		}
		weights, most := f.weights[start:][:row.Len()], int32(0)
		for i, value := range row.Values {
			weight := int32(value * perUnit)
			if float32(weight) != value*perUnit || weight < least || weight > kernel.MaxByte {
				failed.Store(true)
				return
			}
			weights[i], most = uint8(weight), max(most, weight)
		}
		largest[x] = uint8(most)
	})
	f.largest = slices.Max(append(largest, 0))
	f.scale, f.run = float64(unit*unit), kernel.ByteRun(f.largest)
	return !failed.Load()
}

func (*byteFormat) lanes() int { return kernel.ByteLanes }

func (f *byteFormat) entryWork() float64 {
	work := 0.7 * float64(one(f.measure.ReadsOverlap()))
	if f.weights != nil {
		work += 1 + visitWork/float64(f.run)
	}
	return work * f.slowdown()
}

func (f *byteFormat) panels() func() panel {
	return func() panel {
		return &bytePanel{*f, f.measure.ReadsOverlap(), matrix.Alloc[kernel.ByteLine](f.measure.Rows().Width)}
	}
}

type bytePanel struct {
	byteFormat
	counts bool
	lines  []kernel.ByteLine
}

func (p *bytePanel) put(lane int, row entries) {
	for i, c := range row.index {
		weight := uint8(1)
		if p.weights != nil {
			weight = p.weights[row.start+int64(i)]
		}
		p.lines[c][lane] = weight
	}
}

func (p *bytePanel) clear(row entries) { clearLines(p.lines, row.index) }

func (p *bytePanel) multiply(row entries, add bool, sums *laneSums) {
	if p.weights != nil {
		p.set.ByteProducts(p.lines, row.index, p.weights[row.start:], p.run, p.scale, add, &sums[similarity.AB])
	}
	if p.counts {
		p.set.ByteCounts(p.lines, row.index, add, &sums[similarity.N])
	}
}
