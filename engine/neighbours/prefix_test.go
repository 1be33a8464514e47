package neighbours

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

func TestAGuestAccountCountsTowardTheLeastOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, kind := range slices.Sorted(maps.Keys(valueKinds)) {
		var entries []matrix.Rating
		rate := func(user, item int) {
			entries = append(entries, matrix.Rating{User: fmt.Sprint(user), Item: fmt.Sprint(item), Value: valueKinds[kind](random)})
		}
		const items = 400
		for user := range 400 {
			for item := range 3 {
				rate(user, (user*7+item*(1+user%2))%items)
			}
		}
		for _, item := range random.Perm(items)[:items*2/3] {
			rate(1000, item)
		}
		r := matrix.NewInteractions(entries)
		for _, name := range []string{"cosine", "cosine shrinkage=1", "jaccard", "bm25", "pearson-corated"} {
			m := bind(t, configOf(name+" minOverlap=2"), r)
			if m == nil {
				continue
			}
			finder, table := NewFinder(m), buildWith(t, m, Options{K: items}, kernel.Best(), 0)
			for x := range int32(items) {
				// Merging two rows does not filter.
				var want []topk.Key
				for y := range int32(items) {
					var sums similarity.Sums
					finder.sumPair(&sums, m.Rows().Row(x), &m.Profiles()[x], y)
					if score, _ := finder.score(&sums, &m.Profiles()[x], &m.Profiles()[y]); score > 0 && y != x {
						want = append(want, topk.NewKey(score, y))
					}
				}
				slices.Sort(want)
				slices.Reverse(want)
				for _, row := range []matrix.Row{table.Row(x), finder.Nearest(Query{x, m.Rows().Row(x)}, items)} {
					if got := (&build{k: items}).candidatesOf(row, row.Len(), nil).Keys; !slices.Equal(got, want) {
						t.Fatalf("%s %s: row %d is %v, want %v", kind, name, x, got, want)
					}
				}
			}
		}
	}
}
