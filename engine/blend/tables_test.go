package blend

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
)

// randomData has users with a few baskets each, mostly of one item.
func randomData(t *testing.T, users, items int) Data {
	random, log := rand.New(rand.NewPCG(1, 2)), &events.Log{Offsets: []int64{0}}
	names := func(n int) (ids matrix.IDs) {
		ids = matrix.NewIDs()
		for i := range n {
			ids.Append(string(rune(0x100 + i)))
		}
		return ids
	}
	for range users {
		time := random.Int64N(100*day) + 1
		for range 1 + random.IntN(12) {
			time += 1 + random.Int64N(day)
			for _, item := range slices.Sorted(slices.Values(random.Perm(items)[:max(1, random.IntN(12)-6)])) {
				log.Items, log.Times = append(log.Items, int32(item)), append(log.Times, time)
			}
		}
		log.Offsets = append(log.Offsets, int64(len(log.Items)))
	}
	rules := events.Rules{}.For(log)
	interactions, err := rules.Merge(t.Context(), log, names(users), names(items))
	if err != nil {
		t.Fatal(err)
	}
	return Data{Interactions: interactions, Log: log, Rules: &rules}
}

func checkTable(t *testing.T, name string, table *matrix.CSR, want func(i, j int32) float64) {
	t.Helper()
	for i := range int32(table.Rows()) {
		got := make([]float64, table.Width)
		for e, j := range table.Row(i).Index {
			got[j] = float64(table.Row(i).Values[e])
		}
		for j := range int32(table.Width) {
			if expected := want(i, j); i != j && math.Abs(got[j]-expected) > 3e-3*expected {
				t.Fatalf("%s[%d][%d] is %g, want %g", name, i, j, got[j], expected)
			}
		}
	}
}

func TestSequenceTablesEqualTheirDefinition(t *testing.T) {
	const items = 30
	d := randomData(t, 200, items)
	var next, near [items][items]float64
	for user := range int32(d.Log.Users()) {
		h := d.Log.History(user)
		// A basket's items all stand at its middle.
		size := func(i int) float64 { return float64(h.Before(h.Times[i]+1) - h.Before(h.Times[i])) }
		middle := func(i int) float64 { return float64(h.Before(h.Times[i])) + size(i)/2 }
		for a, i := range h.Items {
			for b, j := range h.Items {
				switch distance := middle(b) - middle(a); {
				case distance == 0:
					near[i][j] += 3 / (size(a) + 1)
				case math.Abs(distance) <= reach+size(a)-1:
					next[i][j] += max(0, 1/distance)
					near[i][j] += 1 / math.Abs(distance)
				}
			}
		}
	}
	l, err := readLikes(t.Context(), d, d.Log, d.Rules.Newest)
	if err != nil {
		t.Fatal(err)
	}
	gotNext, gotNear, err := sequenceTables(t.Context(), l, true)
	if err != nil {
		t.Fatal(err)
	}
	byItem := d.Interactions.ByItem()
	norm := func(i, j int32) float64 { return math.Sqrt(float64(byItem.Size(i) * byItem.Size(j))) }
	checkTable(t, "next", gotNext, func(i, j int32) float64 { return next[i][j] / norm(i, j) })
	checkTable(t, "near", gotNear, func(i, j int32) float64 { return near[i][j] / norm(i, j) })
}

func TestOccurrencesAreEvenlySampled(t *testing.T) {
	s := make(sequence, 4*maxOccurrences)
	s[5].item = 1
	places := s.occurrences([]itemCounts{{events: int64(len(s) - 1)}, {events: 1}}, memory.Band{To: 2}, nil)
	if first := places[0]; len(first) != maxOccurrences || first[0] > 4 || first[len(first)-1] != len(s)-1 || !slices.Equal(places[1], []int{5}) {
		t.Errorf("got %d places from %d to %d, and %v", len(first), first[0], first[len(first)-1], places[1])
	}
}

func TestAlikeEqualsItsDefinition(t *testing.T) {
	const items, tags = 60, 12
	random := rand.New(rand.NewPCG(3, 4))
	field := catalog.Field{Name: "tag", Values: matrix.NewIDs("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"), Offsets: []int64{0}}
	counts, frequency := make([]itemCounts, items), make([]float64, tags)
	for item := range items {
		counts[item].users = int64(item % 3 * 10)
		for _, tag := range random.Perm(tags)[:random.IntN(4)] {
			field.Codes = append(field.Codes, int32(tag))
			frequency[tag]++
		}
		field.Offsets = append(field.Offsets, int64(len(field.Codes)))
	}
	table, err := alikeTable(t.Context(), &catalog.Catalog{Fields: []catalog.Field{field}}, counts, func(int32) bool { return true }, tableK)
	if err != nil {
		t.Fatal(err)
	}
	product := func(i, j int32) (sum float64) {
		for _, tag := range field.Of(i) {
			if slices.Contains(field.Of(j), tag) {
				sum += math.Pow(math.Log((items+1)/frequency[tag]), 2)
			}
		}
		return sum
	}
	checkTable(t, "alike", table, func(i, j int32) float64 {
		return product(i, j) * product(i, j) / max(1e-9, product(i, i)*product(j, j))
	})
}

func TestWordsOfTitles(t *testing.T) {
	for title, want := range map[string][]string{
		"Red T-Light (2012)": {"red", "t", "light", "2012"},
		"Les Misérables":     {"les", "misérables"},
		"赤い傘 L":              {"赤い", "い傘", "l"},
	} {
		if got := appendWords(nil, title); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", title, got, want)
		}
	}
}

func TestOnlyHeavyDataLimitsAUsersItems(t *testing.T) {
	if got := rowLimit(append(slices.Repeat([]int{150}, 6000), 40_000)); got != 3000 {
		t.Errorf("beside a bot, the limit is %d", got)
	}
	if got := rowLimit(slices.Repeat([]int{500}, 25_000)); got != 201 {
		t.Errorf("on heavy data, the limit is %d", got)
	}
}

func TestGradientEqualsFiniteDifferences(t *testing.T) {
	d := randomData(t, 400, 200)
	holdout, err := newHoldout(t.Context(), d, newSplits(d)[0], Options{})
	if err != nil {
		t.Fatal(err)
	}
	examples, err := holdout.examples(t.Context(), true)
	if err != nil || len(examples) < 20 {
		t.Fatal(len(examples), err)
	}
	examples = examples[:20]
	loss := func(w Weights) (sum float64) {
		var l likelihood
		for i := range examples {
			e := &examples[i]
			l.score(&w, e)
			odds := func(c int) float64 {
				return math.Pow(float64(l.personal[c]+l.bases[c]), float64(logLinear(w.Sharpness[:], e.history[:])))
			}
			var total float64
			for c, count := range e.counts {
				total += float64(count) * odds(c)
			}
			for c := range e.targets {
				sum -= float64(e.counts[c]) / float64(e.targets) * math.Log(odds(c)/total)
			}
		}
		return sum
	}
	var l likelihood
	w, moved := defaultWeights(), 0
	for i := range examples {
		l.addGradient(&w, &examples[i])
	}
	for i, got := range l.gradient.flat() {
		const step = 0.002
		up, down := w, w
		up.flat()[i] += step
		down.flat()[i] -= step
		want := (loss(up) - loss(down)) / (2 * step)
		if math.Abs(float64(got)-want) > 0.01+0.03*math.Abs(want) {
			t.Errorf("weight %d has the gradient %g, want %g", i, got, want)
		}
		if math.Abs(want) > 0.05 {
			moved++
		}
	}
	if moved < 30 {
		t.Errorf("only %d weights matter to the examples", moved)
	}
}

func TestExcerptGivesEachPlaceTheSameNeighbours(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	const items = 50
	var s sequence
	counts := make([]itemCounts, items)
	for range 200 {
		var h events.History
		var liked []int32
		for basket := range 1 + random.IntN(20) {
			for range 1 + int(130*math.Pow(random.Float64(), 8)) {
				item := random.Int32N(items)
				liked, h.Items, h.Times = append(liked, int32(h.Len())), append(h.Items, item), append(h.Times, int64(1+basket))
				counts[item].events++
			}
		}
		slices.Reverse(liked)
		s = s.addUser(&h, liked)
	}
	sums := func(s sequence, places []int) []float32 {
		after, around := newAccumulator(items), newAccumulator(items)
		for _, place := range places {
			s.addNeighbours(place, after, around)
		}
		return append(after.sums, around.sums...)
	}
	e := &excerpt{}
	for _, band := range []memory.Band{{From: 0, To: 1}, {From: 1, To: 9}, {From: 9, To: items}} {
		want := s.occurrences(counts, band, nil)
		for i, places := range s.occurrences(counts, band, e) {
			if !slices.Equal(sums(e.steps, places), sums(s, want[i])) {
				t.Errorf("item %d of %v has other neighbours in the excerpt", i, band)
			}
		}
	}
}
