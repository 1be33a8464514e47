package blend

import (
	"context"
	"math"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/neighbours/kernel"
)

// sequence holds every user's likes, oldest first, one user after another.
type sequence []step

// step is a like in a sequence.
type step struct {
	item int32
	// basket is the number of likes at this one's time, at most maxBasket + 1.
	basket uint8
	// gap is twice the expected distance from the like before: 0 within a basket, the
	// sum of the two sizes between baskets, and the most there can be between users.
	gap uint8
}

const (
	// reach is how many places apart two likes may be, beyond the first one's basket, and still count.
	reach = 10
	// maxBasket is the size past which a basket says too little of any pair in it.
	maxBasket = 100
	// maxOccurrences of an item are enough to tell what surrounds it.
	maxOccurrences = 2000
)

// reach is the greatest sum of gaps over which a step has neighbours, or −1 if it has none.
func (s step) reach() int {
	if s.basket > maxBasket {
		return -1
	}
	return 2 * (reach + int(s.basket) - 1)
}

// addUser appends a user's likes, which are events of h and are given newest first.
func (s sequence) addUser(h *events.History, liked []int32) sequence {
	before := math.MaxUint8
	for end := len(liked); end > 0; {
		time, start := h.Time(int(liked[end-1])), end-1
		for start > 0 && h.Time(int(liked[start-1])) == time {
			start--
		}
		size := end - start
		for gap := min(before+size, math.MaxUint8); end > start && time != 0; end, gap = end-1, 0 {
			s = append(s, step{h.Items[liked[end-1]], uint8(min(size, maxBasket+1)), uint8(gap)})
			before = size
		}
		end = start
	}
	return s
}

// inverseDistance is 1/d for each gap.
var inverseDistance = func() (inverses [2*(reach+maxBasket) + 1]float32) {
	for gap := 1; gap < len(inverses); gap++ {
		inverses[gap] = 2 / float32(gap)
	}
	return inverses
}()

// addNeighbours adds the likes after a place to after. Unless around is nil, it adds to that
// the likes before the place and in its basket.
func (s sequence) addNeighbours(place int, after, around *accumulator) {
	within, limit := 3/float32(s[place].basket+1), s[place].reach()
	for at, gap := place+1, 0; at < len(s) && gap+int(s[at].gap) <= limit; at++ {
		if gap += int(s[at].gap); gap > 0 {
			after.add(s[at].item, inverseDistance[gap])
		} else if around != nil {
			around.add(s[at].item, within)
		}
	}
	for at, gap := place, 0; around != nil && gap+int(s[at].gap) <= limit; at-- {
		if gap += int(s[at].gap); gap > 0 {
			around.add(s[at-1].item, inverseDistance[gap])
		} else {
			around.add(s[at-1].item, within)
		}
	}
}

// placesAhead is the distance at which an item's places are prefetched.
const placesAhead = 4

func (s sequence) prefetch(place int) {
	kernel.Prefetch(s[max(0, place-reach):min(len(s), place+reach+2)])
}

// sequenceTables builds Next and, if asked, Near. A pair of likes d places apart adds 1/d, and the
// sums are divided by √(users of one × users of the other). A basket has no order, so d is the
// mean over all its orders, and pairs within it count for Near alone.
func sequenceTables(ctx context.Context, l *likes, withNear bool) (next, near *matrix.CSR, err error) {
	items := len(l.counts)
	inverseNorms := memory.Alloc[float32](items)
	for item, c := range l.counts {
		inverseNorms[item] = float32(1 / math.Sqrt(float64(max(1, c.users))))
	}
	builder := newTableBuilder(ctx, "sequences", 2, items)
	bands, excerpt := l.sequence.bands(l.counts)
	for i := 0; i < len(bands) && err == nil; i++ {
		steps, places := l.sequence, l.sequence.occurrences(l.counts, bands[i], excerpt)
		if excerpt != nil {
			steps = excerpt.steps
		}
		err = builder.add(ctx, bands[i], func() func(int32, []matrix.Row) {
			after, around := newAccumulator(items), (*accumulator)(nil)
			if withNear {
				around = newAccumulator(items)
			}
			return func(item int32, rows []matrix.Row) {
				if l.counts[item].users < minUsers {
					return
				}
				own := places[item-bands[i].From]
				for n, place := range own {
					if n+placesAhead < len(own) {
						steps.prefetch(own[n+placesAhead])
					}
					steps.addNeighbours(place, after, around)
				}
				scale := inverseNorms[item] * max(1, float32(l.counts[item].events)/maxOccurrences)
				score := func(other int32, sum float32) float32 { return sum * inverseNorms[other] * scale }
				if withNear {
					for _, other := range after.touched() {
						around.add(other, after.sums[other])
					}
					rows[1] = around.best(item, tableK, score)
				}
				rows[0] = after.best(item, tableK, score)
			}
		})
	}
	tables := builder.finish()
	return tables[0], tables[1], err
}
