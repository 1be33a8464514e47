package slots_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"kindred.dev/kindred/controllers/slots"
)

type key = types.NamespacedName

func Example() {
	pool := slots.New(1, 0, func(model key) { fmt.Println("now", model) })
	a1, a2, a3, b1 := key{Namespace: "a", Name: "1"}, key{Namespace: "a", Name: "2"}, key{Namespace: "a", Name: "3"}, key{Namespace: "b", Name: "1"}
	fmt.Println(pool.Acquire(a1, false), pool.Acquire(a2, false), pool.Acquire(a3, false), pool.Acquire(b1, false))
	for _, done := range []key{a1, b1, a2} {
		pool.Release(done)
	}
	// Output:
	// true false false false
	// now b/1
	// now a/2
	// now a/3
}

// Every model asks again as soon as it is done, and one namespace has thirty times as many as the others.
func TestNamespacesGetEqualShares(t *testing.T) {
	const limit, rounds = 2, 3000
	var running []key
	pool := slots.New(limit, 0, func(model key) { running = append(running, model) })
	for i := range 62 {
		model := key{Namespace: []string{"large", "small", "tiny"}[max(i-59, 0)], Name: fmt.Sprint(i)}
		if pool.Acquire(model, false) {
			running = append(running, model)
		}
	}
	random, turns := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	for range rounds {
		if holding, waiting := pool.Counts(); len(running) != limit || holding != limit || waiting != 62-limit {
			t.Fatalf("%d run, %d hold a slot and %d wait", len(running), holding, waiting)
		}
		i := random.IntN(limit)
		done := running[i]
		running = append(running[:i], running[i+1:]...)
		turns[done.Namespace]++
		pool.Release(done)
		pool.Acquire(done, false)
	}
	if min(turns["large"], turns["small"], turns["tiny"]) < rounds/4 {
		t.Errorf("turns: %v", turns)
	}
}

func TestRunningBuildsCountBeyondTheLimit(t *testing.T) {
	pool := slots.New(1, 0, func(key) {})
	first, second, next := key{Name: "first"}, key{Name: "second"}, key{Name: "next"}
	pool.Hold(first)
	pool.Hold(second)
	pool.Release(first)
	if pool.Acquire(next, false) {
		t.Error("a slot was given while the limit was reached")
	}
	if pool.Release(second); !pool.Acquire(next, false) {
		t.Error("the free slot was not given")
	}
}

func TestNoLimit(t *testing.T) {
	pool := slots.New(0, 0, nil)
	for i := range 100 {
		if !pool.Acquire(key{Name: fmt.Sprint(i)}, false) {
			t.Fatalf("model %d waits", i)
		}
	}
}

func TestNoNamespaceHoldsEverySlot(t *testing.T) {
	var granted []key
	pool := slots.New(3, 2, func(model key) { granted = append(granted, model) })
	busy := func(i int) key { return key{Namespace: "busy", Name: fmt.Sprint(i)} }
	other := key{Namespace: "other"}
	got := fmt.Sprint(pool.Acquire(busy(1), false), pool.Acquire(busy(2), false), pool.Acquire(busy(3), false), pool.Acquire(other, false))
	pool.Release(other)
	if got != "true true false true" || len(granted) > 0 {
		t.Errorf("acquired: %s; then granted: %v", got, granted)
	}
	if pool.Release(busy(1)); len(granted) != 1 || granted[0] != busy(3) {
		t.Errorf("granted: %v", granted)
	}
}

func TestUrgentModelGoesFirst(t *testing.T) {
	var granted key
	pool := slots.New(1, 0, func(model key) { granted = model })
	running, urgent := key{Namespace: "a", Name: "running"}, key{Namespace: "a", Name: "down"}
	pool.Acquire(running, false)
	pool.Acquire(key{Namespace: "b"}, false)
	pool.Acquire(urgent, true)
	if pool.Release(running); granted != urgent {
		t.Errorf("the slot went to %v", granted)
	}
}
