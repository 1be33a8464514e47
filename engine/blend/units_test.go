package blend

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
)

func TestUnreadRowsOfALargeCatalogueChangeNoScore(t *testing.T) {
	const items = manySold + 10_000
	random := rand.New(rand.NewPCG(8, 8))
	var entries []matrix.Rating
	for user := range 2 * items {
		for _, item := range []int{user % items, (user + 1 + random.IntN(5)) % items, random.IntN(1 + random.IntN(500))} {
			entries = append(entries, matrix.Rating{User: strconv.Itoa(user), Item: strconv.Itoa(item), Value: 1})
		}
	}
	r := matrix.NewInteractions(entries)
	log := &events.Log{Offsets: r.ByUser.Offsets, Items: r.ByUser.Index, Times: make([]int64, r.ByUser.Entries())}
	for i := range log.Times {
		log.Times[i] = int64(1+i) * events.Second
	}
	d, user := Data{Interactions: r, Log: log, Rules: new(events.Rules{}.For(log))}, &User{Stored: log.History(77), Row: r.ByUser.Row(77)}
	weights := [2]Weights{defaultWeights(), defaultWeights()}
	weights[0].disable(Learned)
	scores := func(histories []bool) (*Model, []float32) {
		m, err := build(t.Context(), d, log, d.Rules.Newest, weights, Options{Histories: histories})
		if err != nil {
			t.Fatal(err)
		}
		q := NewRanker(m, d.Rules, MainTable{}).Query(user, false)
		all := make([]float32, items)
		for item := range all {
			all[item] = q.Score(int32(item))
		}
		return m, all
	}
	histories := make([]bool, items)
	for _, item := range user.Row.Index {
		histories[item] = true
	}
	whole, want := scores(nil)
	part, got := scores(histories)
	if !slices.Equal(got, want) {
		t.Error("the scores differ")
	}
	exact := make([]float64, items)
	for item, f := range whole.Items {
		exact[item] = math.Exp(float64(f[itemUsers]))
	}
	for _, signal := range []Signal{Together, TwoSteps} {
		table := whole.Tables[signal]
		if share := float64(part.Tables[signal].Entries()) / float64(table.Entries()); share > 0.2 {
			t.Errorf("%.2f of %v was built", share, signal)
		}
		if ratio := unitOf(table, unitWeights(whole.Items)) / unitOf(table, exact); ratio < 0.97 || ratio > 1.03 {
			t.Errorf("the sample's unit of %v is %.3f times the exact one", signal, ratio)
		}
	}
}
