package blend

import (
	"context"
	"math"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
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
)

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

// occurrences returns the places of each item in s.
func (s sequence) occurrences(items int) (starts []int, places []uint32) {
	starts, places = make([]int, items+2), matrix.Alloc[uint32](len(s))
	for _, step := range s {
		starts[step.item+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for place, step := range s {
		places[starts[step.item+1]] = uint32(place)
		starts[step.item+1]++
	}
	return starts, places
}

// sequenceTables builds Next and Near. A pair of likes d places apart adds 1/d, and the sums are
// divided by √(users of one × users of the other). A basket has no order, so d is the mean
// over all its orders, and pairs within it count for Near alone.
func sequenceTables(ctx context.Context, l *likes) (next, near *matrix.CSR, err error) {
	s, items := l.sequence, len(l.counts)
	starts, places := s.occurrences(items)
	inverseNorms := make([]float32, items)
	for item, c := range l.counts {
		inverseNorms[item] = float32(1 / math.Sqrt(float64(max(1, c.users))))
	}
	var inverseDistance [2*(reach+maxBasket) + 1]float32
	for gap := 1; gap < len(inverseDistance); gap++ {
		inverseDistance[gap] = 2 / float32(gap)
	}
	tables, err := buildTables(ctx, "sequences", 2, items, func() func(int32, []matrix.Row) {
		after, around := newAccumulator(items), newAccumulator(items)
		return func(item int32, rows []matrix.Row) {
			if l.counts[item].users < minUsers {
				return
			}
			for _, place := range places[starts[item]:starts[item+1]] {
				basket := int(s[place].basket)
				if basket > maxBasket {
					continue
				}
				within, limit := 3/float32(basket+1), 2*(reach+basket-1)
				for at, gap := int(place)+1, 0; at < len(s); at++ {
					if gap += int(s[at].gap); gap > limit {
						break
					} else if gap == 0 {
						around.add(s[at].item, within)
					} else {
						after.add(s[at].item, inverseDistance[gap])
					}
				}
				for at, gap := int(place), 0; ; at-- {
					if gap += int(s[at].gap); gap > limit {
						break
					} else if gap == 0 {
						around.add(s[at-1].item, within)
					} else {
						around.add(s[at-1].item, inverseDistance[gap])
					}
				}
			}
			for _, other := range after.touched() {
				around.add(other, after.sums[other])
			}
			score := func(other int32, sum float32) float32 { return sum * inverseNorms[other] * inverseNorms[item] }
			rows[0], rows[1] = after.best(item, tableK, score), around.best(item, tableK, score)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return tables[0], tables[1], nil
}
