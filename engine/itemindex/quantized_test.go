package itemindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
)

func TestKernelsEqualTheirPlainForms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		blocks, groups := make([]block, 50), make([]uint16, 50)
		for b := range blocks {
			groups[b] = uint16(random.IntN(9))
			for at := range blocks[b] {
				blocks[b][at] = int8(random.IntN(2*levels+1) - levels)
			}
		}
		runs := make([]run, random.IntN(5))
		for i := range runs {
			start := random.Int32N(50)
			runs[i] = run{start, start + 1 + random.Int32N(50-start), random.Int32N(2*math.MaxInt16+1) - math.MaxInt16}
		}
		got, want := make([]approxScores, 9), make([]approxScores, 9)
		addRuns(got, blocks, groups, runs)
		if addRunsPlain(want, blocks, groups, runs); !slices.Equal(got, want) {
			t.Fatalf("runs %v:\ngot  %v\nwant %v", runs, got, want)
		}
		for from := range len(got) + 1 {
			least := int16(random.IntN(1 << 16))
			group, mask := firstAbove(got[from:], least)
			if wantGroup, wantMask := firstAbovePlain(got[from:], least); group != wantGroup || mask != wantMask {
				t.Fatalf("above %d: got %d %b, want %d %b", least, group, mask, wantGroup, wantMask)
			}
		}
	}
}

// Each kind of number strains the error bound in its own way.
func TestQuantizingChangesNoResult(t *testing.T) {
	const items = 700
	random := rand.New(rand.NewPCG(4, 5))
	numbers := map[string]func() float32{
		"even":   random.Float32,
		"signed": func() float32 { return float32(random.NormFloat64()) },
		"tied":   func() float32 { return float32(random.IntN(3)) },
		"wide":   func() float32 { return float32(math.Exp(4 * random.NormFloat64())) },
		"tiny":   func() float32 { return 1e-15 * random.Float32() },
		// Just either side of a half level, so that rounding errs by all it can and turns the order round.
		"halves": func() float32 { return []float32{levels, 60.499, 60.501, 61.499, 59.501}[random.IntN(5)] },
	}
	row := func(size int, number func() float32) (r matrix.Row) {
		for _, item := range slices.Sorted(slices.Values(random.Perm(100)[:size])) {
			r.Index, r.Values = append(r.Index, int32(item)), append(r.Values, number())
		}
		return r
	}
	for weights, weight := range numbers {
		table := &matrix.CSR{Width: items}
		for range items {
			table.Append(row(40, weight))
		}
		tier := &New(table, make([]float32, items), Layout{items, 1}).tiers[0]
		answered, tries := 0, 0
		for values, value := range numbers {
			for range 40 {
				history, want := row(1+random.IntN(100), value), 1+random.IntN(20)
				quick, plain := &search{Selection: selection.New(items)}, selection.New(items)
				quick.Begin(want)
				plain.Begin(want)
				b := tier.bounds(history)
				if tries++; b.score == 0 || !quick.offerQuantized(history, tier, b) {
					continue
				}
				answered++
				if plain.OfferColumns(history, tier.postings, tier.candidates); !slices.Equal(quick.Best.Sorted(), plain.Best.Sorted()) {
					t.Fatalf("%s weights, %s values %v:\ngot  %x\nwant %x", weights, values, history, quick.Best.Keys(), plain.Best.Keys())
				}
			}
		}
		if answered < tries/2 {
			t.Errorf("%s weights: the quantized index answered only %d of %d", weights, answered, tries)
		}
	}
}

func TestBoundsNeverRuleOutAScore(t *testing.T) {
	const items = 60
	random, ruledOut := rand.New(rand.NewPCG(6, 7)), 0
	row := func(size int) (r matrix.Row) {
		for _, item := range slices.Sorted(slices.Values(random.Perm(items)[:size])) {
			r.Index, r.Values = append(r.Index, int32(item)), append(r.Values, float32(math.Pow(random.NormFloat64(), 3)))
		}
		return r
	}
	for range 2000 {
		table, history := &matrix.CSR{Width: items}, row(items-random.IntN(20))
		for range 3 {
			table.Append(row(1 + random.IntN(15)))
		}
		s, tier := selection.New(items), newTier(table, []int32{0, 1, 2})
		values, b := s.Spread(history), tier.bounds(history)
		for _, candidate := range tier.candidates {
			threshold := math.Abs(selection.Dot(table.Row(candidate), values)) * (1 - 1e-9)
			if threshold > 0 && (b.score < threshold || !tier.mayReach(history, threshold)) {
				t.Fatalf("%v and %v reach %g", history, table.Row(candidate), threshold)
			}
		}
		if !tier.mayReach(history, 1.2*b.terms) {
			ruledOut++
		}
	}
	if ruledOut == 0 {
		t.Error("the closer bound ruled nothing out")
	}
}
