package selection

import (
	"math/rand/v2"
	"slices"
	"testing"

	"kindred.dev/kindred/engine/topk"
)

func TestRankedEqualsASort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var scores []float32
	var want []topk.Key
	for i := range int32(2000) {
		score := []float32{float32(random.IntN(5) - 2), float32(random.NormFloat64())}[i%2]
		scores, want = append(scores, score), append(want, topk.NewKey(score, i))
	}
	slices.Sort(want)
	if slices.Reverse(want); !slices.Equal(Ranked(scores), want) {
		t.Error("the order differs")
	}
}
