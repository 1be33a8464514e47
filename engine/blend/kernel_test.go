package blend

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKernelsEqualTheirPlainForms(t *testing.T) {
	const words, items = 5, 5 * 64
	random := rand.New(rand.NewPCG(1, 1))
	numbers := func(n int) (all []float32) {
		for range n {
			all = append(all, float32(random.NormFloat64()))
		}
		return all
	}
	for range 300 {
		rows := make([]weightedRow, random.IntN(6))
		for i := range rows {
			for _, item := range random.Perm(items)[:random.IntN(70)] {
				rows[i].Index = append(rows[i].Index, int32(item))
			}
			rows[i].Values, rows[i].weight = numbers(rows[i].Len()), random.Float32()
		}
		got, want := make([]float32, items), make([]float32, items)
		addRows(got, rows)
		if addRowsPlain(want, rows); !slices.Equal(got, want) {
			t.Fatalf("rows %v:\ngot  %v\nwant %v", rows, got, want)
		}
		multipliers, bases, scale := numbers(items), numbers(items), random.Float32()
		open := make([]uint64, words)
		for word := range open {
			open[word] = random.Uint64() * uint64(random.IntN(3))
		}
		for from := range words + 1 {
			at, i := 64*from, random.IntN(items)
			least := float32(multipliers[i]*got[i]) + float32(scale*bases[i]) // so that some item ties
			word, mask := firstReaching(open[from:], got[at:], multipliers[at:], bases[at:], scale, least)
			if wantWord, wantMask := firstReachingPlain(open[from:], got[at:], multipliers[at:], bases[at:], scale, least); word != wantWord || mask != wantMask {
				t.Fatalf("reaching %g: got %d %b, want %d %b", least, word, mask, wantWord, wantMask)
			}
		}
	}
}

func TestExpEqualsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200_000 {
		x := 160*random.Float64() - 80
		// Halfway between two float32 values, the least error changes the rounding.
		below := float32(math.Exp(x))
		halfway := math.Log((float64(below) + float64(math.Nextafter32(below, math.MaxFloat32))) / 2)
		for _, x := range []float64{x, math.Trunc(x), halfway, halfway + 1e-12*random.NormFloat64()} {
			if got, want := exp32(x), float32(math.Exp(x)); got != want {
				t.Fatalf("exp(%v) is %v, not %v", x, got, want)
			}
		}
	}
}
