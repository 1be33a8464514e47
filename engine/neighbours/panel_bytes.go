package neighbours

import (
	"math"
	"math/bits"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/similarity"
)

// byteFormat takes values that are small multiples of a unit, as stars are. Its
// unit is 0 if only the presence of an entry counts.
type byteFormat struct {
	source
	unit float32
	// largest is the greatest value, in units.
	largest uint8
}

// newByteFormat returns the format with the greatest unit of 1, ½ and ¼ that divides
// all values. It reports whether there is one with which they all fit a lane.
func newByteFormat(s source) (byteFormat, bool) {
	if s.measure.Unary() {
		return byteFormat{s, 1, 1}, true
	}
	// A zero cannot be told from a missing entry.
	values, least := s.measure.Rows().Values, int32(one(s.measure.ReadsOverlap()))
	anyBits, most := make([]int32, parallel.Threads()), make([]int32, parallel.Threads())
	parallel.Run(len(most), func(part int) {
		anyBits[part], most[part] = scanQuarters(values[len(values)*part/len(most):len(values)*(part+1)/len(most)], least)
	})
	shift := 2
	for _, b := range anyBits {
		shift = min(shift, bits.TrailingZeros32(uint32(b)))
	}
	largest := slices.Max(most) >> shift
	return byteFormat{s, float32(int(1)<<shift) / 4, uint8(largest)}, largest <= kernel.MaxByte
}

// scanQuarters returns the bitwise or, and the greatest, of the values in quarters.
// The greatest is math.MaxInt32 unless all are whole numbers from least on.
func scanQuarters(values []float32, least int32) (anyBits, most int32) {
	for _, value := range values {
		quarters := int32(4 * value)
		if float32(quarters) != 4*value || quarters < least {
			return 0, math.MaxInt32
		}
		if anyBits |= quarters; quarters > most {
			most = quarters
		}
	}
	return anyBits, most
}

// weights returns all values in units.
func (f byteFormat) weights() []uint8 {
	perUnit := 1 / f.unit
	return perEntry(f.source, 0, func(_ int32, row matrix.Row, into []uint8) {
		for i, value := range row.Values {
			into[i] = uint8(int32(value * perUnit))
		}
	})
}

func (byteFormat) lanes() int { return kernel.ByteLanes }

func (f byteFormat) entryWork() float64 {
	work := 0.7 * float64(one(f.measure.ReadsOverlap()))
	if f.unit != 0 {
		work += 1 + visitWork/float64(kernel.ByteRun(f.largest))
	}
	return work * f.slowdown()
}

func (f byteFormat) panels() func() panel {
	p := bytePanel{set: f.set, counts: f.measure.ReadsOverlap(), run: kernel.ByteRun(f.largest), scale: float64(f.unit * f.unit)}
	if f.unit != 0 {
		p.weights = f.weights()
	}
	return func() panel {
		p := p
		p.lines = memory.Alloc[kernel.ByteLine](f.measure.Rows().Width)
		return &p
	}
}

type bytePanel struct {
	set     *kernel.Set
	counts  bool
	weights []uint8
	run     int
	// scale turns the product of two weights into that of their values.
	scale float64
	lines []kernel.ByteLine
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
