package slots_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"kindred.dev/kindred/controllers/slots"
)

// With one slot, the places are the order of the turns, and a model is told of every change to its place.
func TestPlacesForetellTurns(t *testing.T) {
	random, told := rand.New(rand.NewPCG(3, 4)), map[key]bool{}
	var running key
	pool := slots.New(1, 0, func(model key) { running = model })
	pool.TellPlaces(func(model key) { told[model] = true })
	places := map[key]int{}
	checkTold := func() (first key) {
		for model, was := range places {
			if places[model] = pool.Place(model); places[model] != was && !told[model] && model != running {
				t.Fatalf("%v went from place %d to %d, and was not told", model, was, places[model])
			} else if places[model] == 1 {
				first = model
			}
		}
		clear(told)
		return first
	}
	const models = 2 * slots.MaxPlace
	for i := range models {
		model := key{Namespace: fmt.Sprint(random.IntN(4)), Name: fmt.Sprint(i)}
		if places[model] = 0; pool.Acquire(model, i == 30) {
			running = model
		}
		checkTold()
	}
	for left := models - 1; left > 0; left-- {
		first := checkTold()
		if pool.Release(running); running != first {
			t.Fatalf("with %d waiting, %v was first, but %v got the slot", left, first, running)
		}
	}
}
