package neighbours

import (
	"fmt"
	"math"
	"testing"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory/memorytest"
	"kindred.dev/kindred/engine/neighbours/kernel"
)

func TestBandsChangeNoBit(t *testing.T) {
	memorytest.Spill(t, 64<<10)
	for kind, value := range valueKinds {
		r := longTailed(5, 500, 300, 20, value)
		for i, name := range []string{"cosine", "cosine shrinkage=2", "jaccard", "gravity", "pearson", "cosine-corated", "bm25", "pss", "singularity"} {
			m, k := bind(t, configOf(name), r), []int{1, 7, 400}[(i+len(kind))%3]
			if m == nil {
				continue
			}
			if bands := mustPlan(t, m, Options{K: k}, kernel.Best()).source().bands(); len(bands) < 4 {
				t.Fatalf("there are only the bands %v", bands)
			}
			want := scanned(m, k)
			for _, head := range []int{0, kernel.ByteLanes, math.MaxInt} {
				var shards []*matrix.CSR
				for shard := range 1 + i%2 {
					shards = append(shards, buildWith(t, m, Options{K: k, Shard: shard, Shards: 1 + i%2}, kernel.Best(), head))
				}
				expectRows(t, fmt.Sprint(kind, " ", name, " ", head), Merge(shards), want)
			}
		}
	}
}

func TestOnlySomeRowsAreBuilt(t *testing.T) {
	r := longTailed(6, 500, 300, 20, stars)
	for _, name := range []string{"cosine", "gravity", "pss"} {
		m := bind(t, configOf(name), r)
		want := scanned(m, 7)
		for x := range want {
			if x%3 != 0 {
				want[x] = matrix.Row{}
			}
		}
		for _, head := range []int{0, kernel.ByteLanes, math.MaxInt} {
			expectRows(t, fmt.Sprint(name, " ", head), buildWith(t, m, Options{K: 7, Only: func(x int32) bool { return x%3 == 0 }}, kernel.Best(), head), want)
		}
	}
}
