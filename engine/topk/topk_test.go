package topk

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHeapAndBufferAgreeWithAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	draws := []func() float32{
		func() float32 { return float32(random.NormFloat64()) },
		func() float32 { return 1 },
		func() float32 { return float32(random.IntN(4) - 1) },
		func() float32 { return math.Float32frombits(random.Uint32() &^ (1 << 23)) }, // any finite value
	}
	for trial := range 400 {
		k, scores := 1+random.IntN(1<<random.IntN(10)), make([]float32, random.IntN(3000))
		order := make([]int32, len(scores))
		for i := range scores {
			scores[i], order[i] = draws[trial%len(draws)](), int32(i)
		}
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(scores[b], scores[a]) })

		var heap, shrunk Heap
		heap.Reset(k)
		shrunk.Reset(k + random.IntN(50))
		all := Buffer{Keys: make([]Key, 0, BufferSize(k)), Threshold: math.MinInt64}
		positive, positives := Buffer{Keys: make([]Key, 0, BufferSize(k))}, 0
		for _, i := range random.Perm(len(scores)) {
			key := NewKey(scores[i], int32(i))
			heap.Push(key)
			shrunk.Push(key)
			if all.Push(key) {
				all.Prune(k)
			}
			if positives += one(scores[i] > 0); positive.Push(PositiveKey(scores[i], int32(i))) {
				positive.Prune(k)
			}
		}
		shrunk.Shrink(k)
		if heap.Full() != (len(scores) >= k) || heap.Full() && heap.Min().Index() != order[k-1] {
			t.Fatalf("trial %d: the heap does not know its k-th best key", trial)
		}
		expect := func(name string, got []Key, n int) {
			if !slices.EqualFunc(got, order[:min(k, n)], func(key Key, i int32) bool { return key.Index() == i && key.Score() == scores[i] }) {
				t.Fatalf("trial %d: %s has the wrong %d of %d keys", trial, name, k, n)
			}
		}
		expect("the heap", heap.Sorted(), len(scores))
		expect("the shrunk heap", shrunk.Sorted(), len(scores))
		expect("the buffer", all.Best(k, nil), len(scores))
		expect("the buffer of positive keys", positive.Best(k, nil), positives)
	}
}

func TestOnlyFinitePositiveScoresHaveAPositiveKey(t *testing.T) {
	for _, score := range []float64{0, math.Copysign(0, -1), -1, math.Inf(1), math.NaN()} {
		if key := PositiveKey(float32(score), 3); key != 0 {
			t.Errorf("%v has the key %x", score, key)
		}
	}
}

func TestAHeapOfNoKeysKeepsNone(t *testing.T) {
	var heap Heap
	heap.Reset(1)
	heap.Push(NewKey(1, 1))
	if heap.Shrink(0); heap.Push(NewKey(2, 2)) || len(heap.Sorted()) > 0 {
		t.Errorf("it keeps %v", heap.Keys())
	}
}
