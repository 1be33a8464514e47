package pipeline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/engine/tune"
)

// shuffledOrders returns timed quantities in no order, with baskets of all sizes, repeats and returns.
func shuffledOrders() string {
	random := rand.New(rand.NewPCG(7, 7))
	var rows []string
	for user := range 1500 {
		for range 1 + random.IntN(6) {
			time, size := 1_700_000_000+random.IntN(1e7), 1+int(120*math.Pow(random.Float64(), 30))
			for range size {
				item := int(400*math.Pow(random.Float64(), 2))/10*10 + (user+random.IntN(3))%10
				rows = append(rows, fmt.Sprintf("u%d,i%d,%d,%d\n", user, item, []int{1, 1, 1, 2, 3, 5, 1, -1}[random.IntN(8)], time))
			}
		}
	}
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return "user,item,quantity,time\n" + strings.Join(rows, "")
}

func TestSpillingChangesNoByte(t *testing.T) {
	for name, c := range map[string]struct {
		data     string
		settings model.Settings
		tuning   *tune.Options
	}{
		"ratings":      {data: ratings},
		"orders":       {data: shuffledOrders()},
		"terms":        {data: ratings, settings: model.Settings{Similarity: similarity.Config{Name: "pss"}}},
		"users":        {data: ratings, settings: model.Settings{Mode: matrix.UserMode}},
		"tuned":        {data: ratings, tuning: &tune.Options{Trials: 3}},
		"tuned by sum": {data: ratings, settings: model.Settings{Ranking: model.SumRanking}, tuning: &tune.Options{Trials: 8}},
	} {
		t.Run(name, func(t *testing.T) {
			data := c.data
			p := place{T: t, Store: store.Folder(t.TempDir())}
			p.put("a.csv", data)
			o := p.options("a.csv")
			o.Settings, o.Tuning, o.Evaluation = c.settings, c.tuning, &evaluate.Options{}
			want := p.build(o, "memory")

			defer memory.Limit(int64(len(data)/2), func(err error) { panic(err) })()
			got := p.build(o, "disk")
			if !memory.Spilling() {
				t.Fatal("the build did not spill")
			}
			p.wantOnly("disk/"+got.Revision, want)
			check(t, runSharded(t.Context(), o, p.Sub("sharded"), 4))
			p.wantOnly("sharded", want)
		})
	}
}
