package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const testColumns = 1500

// eachCase gives every supported set rows of all short lengths, and some long ones.
func eachCase(t *testing.T, check func(t *testing.T, s *Set, random *rand.Rand, index []int32)) {
	for _, s := range Supported() {
		t.Run(s.String(), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for _, length := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 254, 255, 256, 511, testColumns} {
				index := make([]int32, length)
				for i, column := range random.Perm(testColumns)[:length] {
					index[i] = int32(column)
				}
				check(t, s, random, index)
			}
		})
	}
}

// used returns lanes that a loop must overwrite.
func used() *Lanes {
	var lanes Lanes
	for i := range lanes {
		lanes[i] = 7
	}
	return &lanes
}

func inTwoParts(random *rand.Rand, index []int32, loop func(part []int32, from int, add bool)) {
	from := random.IntN(len(index) + 1)
	loop(index[:from], 0, false)
	loop(index[from:], from, true)
}

func expect(t *testing.T, sum string, index []int32, got *Lanes, lanes int, term func(i, lane int) float64) {
	t.Helper()
	for lane := range lanes {
		want := 0.0
		for i := range index {
			want += term(i, lane)
		}
		if got[lane] != want {
			t.Fatalf("%s of %d entries is %v in lane %d, want %v", sum, len(index), got[lane], lane, want)
		}
	}
}

func TestByteLoopsMatchTheirDefinition(t *testing.T) {
	eachCase(t, func(t *testing.T, s *Set, random *rand.Rand, index []int32) {
		for _, largest := range []uint8{1, 10, MaxByte} {
			panel, weights := make([]ByteLine, testColumns), make([]uint8, len(index))
			for i, column := range index {
				weights[i] = max(largest*uint8(i/300%2), uint8(random.IntN(int(largest)+1)))
				for lane := range ByteLanes {
					panel[column][lane] = uint8(random.IntN(int(largest) + 1))
				}
				panel[column][9] = largest // comes closest to overflowing
			}
			n, ab := used(), used()
			inTwoParts(random, index, func(part []int32, from int, add bool) {
				s.ByteCounts(panel, part, add, n)
				s.ByteProducts(panel, part, weights[from:], ByteRun(largest), 0.25, add, ab)
			})
			expect(t, "n", index, n, ByteLanes, func(i, lane int) float64 { return float64(min(1, panel[index[i]][lane])) })
			expect(t, "ab", index, ab, ByteLanes, func(i, lane int) float64 {
				return float64(weights[i]) * float64(panel[index[i]][lane]) / 4
			})
		}
	})
}

func TestFloatLoopsMatchTheirDefinition(t *testing.T) {
	eachCase(t, func(t *testing.T, s *Set, random *rand.Rand, index []int32) {
		panel, weights := make([]FloatLine, testColumns), make([]float32, len(index))
		for i, column := range index {
			weights[i] = float32(random.NormFloat64())
			for lane := range FloatLanes {
				panel[column][lane] = []float32{0, float32(math.Copysign(0, -1)), float32(random.NormFloat64())}[random.IntN(3)]
			}
		}
		check := func(sum string, got *Lanes, term func(a, b float64) float64) {
			expect(t, sum, index, got, FloatLanes, func(i, lane int) float64 {
				if b := float64(panel[index[i]][lane]); b != 0 || math.Signbit(b) {
					return term(float64(weights[i]), b)
				}
				return 0
			})
		}
		n, alone, ab, aa, bb, sumA, sumB := used(), used(), used(), used(), used(), used(), used()
		inTwoParts(random, index, func(part []int32, from int, add bool) {
			s.FloatCounts(panel, part, add, n)
			s.FloatProducts(panel, part, weights[from:], add, alone)
			s.FloatNorms(panel, part, weights[from:], add, ab, aa, bb)
			s.FloatTotals(panel, part, weights[from:], add, sumA, sumB)
		})
		check("n", n, func(_, _ float64) float64 { return 1 })
		check("ab alone", alone, func(a, b float64) float64 { return a * b })
		check("ab", ab, func(a, b float64) float64 { return a * b })
		check("aa", aa, func(a, _ float64) float64 { return a * a })
		check("bb", bb, func(_, b float64) float64 { return b * b })
		check("a", sumA, func(a, _ float64) float64 { return a })
		check("b", sumB, func(_, b float64) float64 { return b })
	})
}

func TestFilterMatchesItsPortableTwin(t *testing.T) {
	eachCase(t, func(t *testing.T, s *Set, random *rand.Rand, _ []int32) {
		// Eighths round nowhere, so every form must agree, on ties too.
		eighths := func() float64 { return float64(random.IntN(17)) / 8 }
		prefilter, sums := &Prefilter{P: eighths(), Q: eighths() - 0.5, R: eighths() - 1}, new(Lanes)
		for lane := range sums {
			sums[lane], prefilter.Size[lane], prefilter.Threshold[lane], prefilter.Scale[lane] = eighths(), eighths(), eighths(), eighths()
		}
		size, threshold, scale := eighths(), eighths(), eighths()
		for _, lanes := range []int{FloatLanes, ByteLanes} {
			if got, want := s.Filter(prefilter, sums, lanes, size, threshold, scale), filterPortable(prefilter, sums, lanes, size, threshold, scale); got != want {
				t.Fatalf("of %d lanes, passed %064b, want %064b", lanes, got, want)
			}
		}
	})
}

func TestAboveMatchesItsDefinition(t *testing.T) {
	eachCase(t, func(t *testing.T, s *Set, random *rand.Rand, index []int32) {
		sums, factors, masks := make([]float64, len(index)), make([]float64, len(index)), make([]uint64, len(index)/64)
		for i := range sums {
			sums[i], factors[i] = float64(random.IntN(5)-1), []float64{0.5, 1, 2, math.NaN()}[random.IntN(4)]
		}
		s.Above(sums, factors, 1, masks)
		for i := range 64 * len(masks) {
			if got := masks[i/64]>>(i%64)&1 == 1; got != (sums[i]*factors[i] > 1) {
				t.Fatalf("%v · %v > 1 is %v", sums[i], factors[i], got)
			}
		}
	})
}

func TestAddTermsMatchesItsDefinition(t *testing.T) {
	eachCase(t, func(t *testing.T, s *Set, random *rand.Rand, index []int32) {
		var terms [Levels]Term
		for level := range terms {
			terms[level] = Term{float32(random.NormFloat64()), random.Uint32N(3)}
		}
		entries, got, want := make([]uint32, len(index)), make([]TermCell, 12), make([]TermCell, 12)
		for i := range entries {
			place, level := random.Uint32N(10), random.Uint32N(Levels)
			entries[i] = place*Levels + level
			cell := &want[place+terms[level].Group]
			cell.Total, cell.Count = cell.Total+float64(terms[level].Value), cell.Count+1
		}
		if s.AddTerms(got, entries, &terms); !slices.Equal(got, want) {
			t.Fatalf("the cells are %v, want %v", got, want)
		}
	})
}
