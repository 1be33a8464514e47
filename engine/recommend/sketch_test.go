package recommend

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
)

// NewWithTiers lets a small model have many tiers, with and without sketches.
func NewWithTiers(m *model.Model, first, sketched int) *Recommender {
	r := New(m)
	tiers := newTiers(m.Table, r.popular().scores, layout{first, sketched})
	r.tiers = func() []tier { return tiers }
	return r
}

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
		got, want := make([]rough, 9), make([]rough, 9)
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
func TestSketchesChangeNoResult(t *testing.T) {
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
		tier := &newTiers(table, make([]float32, items), layout{items, 1})[0]
		sketched, tries := 0, 0
		for values, value := range numbers {
			for range 40 {
				history, want := row(1+random.IntN(100), value), 1+random.IntN(20)
				quick, plain := newSelection(items), newSelection(items)
				quick.begin(want)
				plain.begin(want)
				b := tier.bounds(history)
				if tries++; b.score == 0 || !quick.offerSketched(history, tier, b) {
					continue
				}
				sketched++
				if plain.offerColumns(history, tier.lists, tier.candidates); !slices.Equal(quick.sorted(), plain.sorted()) {
					t.Fatalf("%s weights, %s values %v:\ngot  %x\nwant %x", weights, values, history, quick.heap, plain.heap)
				}
			}
		}
		if sketched < tries/2 {
			t.Errorf("%s weights: the sketch answered only %d of %d", weights, sketched, tries)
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
		s, tier := newSelection(items), newTier(table, []int32{0, 1, 2})
		values, b := s.spread(history), tier.bounds(history)
		for _, candidate := range tier.candidates {
			floor := math.Abs(dot(table.Row(candidate), values)) * (1 - 1e-9)
			if floor > 0 && (b.score < floor || !tier.mayReach(history, floor)) {
				t.Fatalf("%v and %v reach %g", history, table.Row(candidate), floor)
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
