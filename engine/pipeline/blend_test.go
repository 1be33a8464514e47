package pipeline

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"kindred.dev/kindred/engine/evaluate"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/revision"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/store"
	"kindred.dev/kindred/hack/sample"
)

func TestBlendIsTheSameForAnyShardsThreadsAndRowOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	timed := string(sample.Events(1, 400, time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)))
	for name, c := range map[string]struct {
		data     string
		settings model.Settings
	}{
		"events":            {data: timed},
		"ratings":           {data: ratings},
		"a declared signal": {timed, model.Settings{Similarity: similarity.Config{Name: "jaccard"}, K: 10}},
	} {
		p := place{T: t, Store: store.Folder(t.TempDir())}
		p.put("data.csv", c.data)
		p.put("items.csv", string(sample.ShopCatalog()))
		o := p.options("data.csv")
		o.Settings, o.Evaluation, o.Catalog = c.settings, &evaluate.Options{}, &Catalog{URI: p.URI("items.csv")}
		runtime.GOMAXPROCS(1)
		want := p.build(o, "whole")
		if want.Blend == nil || want.Blend.Cases == 0 {
			t.Fatalf("%s: no blend was fitted", name)
		}
		lines := slices.Collect(strings.Lines(c.data))
		for i, threads := range []int{3, 8} {
			rows := lines[1:]
			rand.New(rand.NewPCG(1, uint64(i))).Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
			p.put("data.csv", strings.Join(lines, ""))
			runtime.GOMAXPROCS(threads)
			out := p.Sub(fmt.Sprint("sharded-", i))
			check(t, runSharded(t.Context(), o, out, 2+3*i))
			got, err := revision.Verify(t.Context(), out)
			check(t, err)
			// Objects are named by their checksums.
			byKey := func(a, b revision.Object) int { return strings.Compare(a.Key, b.Key) }
			slices.SortFunc(got.Objects, byKey)
			if slices.SortFunc(want.Objects, byKey); !slices.Equal(got.Objects, want.Objects) {
				t.Errorf("%s on %d threads:\ngot  %v\nwant %v", name, threads, got.Objects, want.Objects)
			}
			if got, want := fmt.Sprint(got.Evaluation.Metrics, got.Blend), fmt.Sprint(want.Evaluation.Metrics, want.Blend); got != want {
				t.Errorf("%s on %d threads:\ngot  %s\nwant %s", name, threads, got, want)
			}
		}
	}
}

// Where orders stand for users, no date leaves a history to predict from.
func TestBasketsAreFittedAndScored(t *testing.T) {
	var data strings.Builder
	data.WriteString("order,item,rating,time\n")
	times := map[string]int{}
	for _, row := range strings.Fields(string(sample.Ratings(1, 6000)))[1:] {
		order, _, _ := strings.Cut(row, ",")
		if times[order] == 0 {
			times[order] = 1_700_000_000 + 600*len(times)
		}
		fmt.Fprintf(&data, "%s,%d\n", row, times[order])
		if len(times) == 5900 && len(row)%2 == 0 {
			times[order]++ // one order takes a few seconds
		}
	}
	p := place{T: t, Store: store.Folder(t.TempDir())}
	p.put("orders.csv", data.String())
	o := p.options("orders.csv")
	o.Evaluation = &evaluate.Options{}
	got := p.build(o, "model")
	if shares := got.Blend.Shares; got.Blend.Cases < 1000 || shares["popular"]+shares["trending"] > 0.5 {
		t.Errorf("the blend has not learned from the baskets: %+v", got.Blend)
	}
	if got.Evaluation.Users < 1000 || !got.Evaluation.BeatsPopularity() {
		t.Errorf("the evaluation is %+v", got.Evaluation)
	}
}
