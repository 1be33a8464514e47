package neighbours

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
)

func TestAGuestAccountCountsTowardTheLeastOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, kind := range []string{"unary", "half stars"} {
		var entries []matrix.Rating
		rate := func(user, item int) {
			entries = append(entries, matrix.Rating{User: fmt.Sprint(user), Item: fmt.Sprint(item), Value: valueKinds[kind](random)})
		}
		const items = 900
		for user := range 1000 {
			for item := range 3 {
				rate(user, (user*7+item*(1+user%2))%items)
			}
		}
		for _, item := range random.Perm(items)[:items*2/3] {
			rate(1000, item)
		}
		for _, name := range []string{"cosine minOverlap=2", "cosine minOverlap=3 shrinkage=1"} {
			m := bind(t, configOf(name), matrix.NewInteractions(entries))
			for _, cached := range []int{0, cachedCells} {
				b := mustPlan(t, m, Options{K: 3}, kernel.Best())
				b.plan.head, b.cachedCells = 0, cached
				table, err := b.run(t.Context())
				if err != nil || !b.products {
					t.Fatal(kind, name, b.products, err)
				}
				expectRows(t, fmt.Sprint(kind, " ", name, " ", cached), table, scanned(m, 3))
			}
		}
	}
}
