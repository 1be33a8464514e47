package recommend

import (
	"math"
	"math/bits"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

const (
	// lanes is the number of candidates in a group, which one vector holds.
	lanes = 32
	// levels is the byte that stands for an item's peak weight.
	levels = 127
	// fullScale is the most that a rough score may reach, safely within an int16.
	fullScale = 32000
	// leastDensity is the number of weights in an average block below which a sketch saves nothing.
	leastDensity = 2.5
)

// sketch holds a tier's weights rounded to bytes. Adding them up, a group of
// candidates at a time, gives every score to within a known error. Only the few
// candidates that may then be among the best are scored exactly.
type sketch struct {
	// starts holds each item's first block, and then their end.
	starts []int32
	// A block is an item's weights for one group. Blocks of zeros are left out.
	blocks []block
	groups []uint16
	// rows holds each candidate's neighbours in index order, so that an exact
	// score is summed in the same order with and without a sketch.
	rows    *matrix.CSR
	density float64
}

// block has lane l at byte 2l, and lane 16+l at byte 2l+1, as two vectors of int16 want them.
type block [lanes]int8

// rough holds one group's scores, in a unit that each request chooses.
type rough [lanes]int16

// run asks for blocks[start:end], each times factor/128.
type run struct{ start, end, factor int32 }

// newSketch returns nil if a tier's candidates share too few neighbours, or have too many.
func newSketch(t *tier) *sketch {
	lists, count := t.lists, 0
	for item := range int32(lists.Rows()) {
		last := int32(-1)
		for _, place := range lists.Row(item).Index {
			if place/lanes != last {
				last, count = place/lanes, count+1
			}
		}
	}
	k := &sketch{density: float64(lists.Entries()) / float64(max(1, count))}
	if k.density < leastDensity || t.longest > fullScale/8 {
		return nil
	}
	k.rows = lists.Transpose()
	k.starts, k.blocks, k.groups = make([]int32, lists.Rows()+1), matrix.Alloc[block](count), make([]uint16, count)
	at := int32(-1)
	for item := range int32(lists.Rows()) {
		row := lists.Row(item)
		for e, place := range row.Index {
			if e == 0 || place/lanes != row.Index[e-1]/lanes {
				at++
			}
			k.groups[at] = uint16(place / lanes)
			if weight := row.Values[e]; weight != 0 {
				k.blocks[at][place%16*2+place%lanes/16] = int8(math.Round(levels * float64(weight) / float64(t.peaks[item])))
			}
		}
		k.starts[item+1] = at + 1
	}
	return k
}

// grouped reorders a tier's candidates so that those of a group share many
// neighbours, which about halves the blocks. The first one left starts each group.
func grouped(t *tier, table *matrix.CSR) []int32 {
	order, shared := make([]int32, 0, len(t.candidates)), make([]int32, len(t.candidates))
	s := newSelection(len(t.candidates))
	for first, candidate := range t.candidates {
		if !s.open.has(int32(first)) {
			continue
		}
		clear(shared)
		for _, neighbour := range table.Row(candidate).Index {
			places := t.lists.Row(neighbour).Index
			from, _ := slices.BinarySearch(places, int32(first))
			for _, place := range places[from:] {
				shared[place]++
			}
		}
		s.begin(lanes)
		for place := first; place < len(shared); place++ {
			s.offer(int32(place), float32(shared[place]))
		}
		for _, k := range s.heap {
			s.open.remove(k.index())
			order = append(order, t.candidates[k.index()])
		}
	}
	return order
}

// sketchpad is a selection's scratch space for sketches.
type sketchpad struct {
	runs   []run
	scores []rough
	// contenders holds places in a tier, each with the most that it can score after boosts.
	contenders []key
	kept       []key
}

// offerSketched offers a tier's candidates. It offers none, and returns false, if reading the lists is quicker.
func (s *selection) offerSketched(history matrix.Row, t *tier, b bounds) bool {
	k := t.sketch
	// Each term errs by half a level of its item's peak, and by a unit for its two roundings.
	terms := float64(min(t.longest, history.Len()))
	blur := min(b.terms, terms*b.term) / (2 * levels)
	unit := (b.score + blur) / (fullScale - terms)
	slack := blur + (terms+1)*unit

	blocks := s.planRuns(history, t, 128/(levels*unit))
	// So many exact scores cost as much as reading the lists.
	affordable := int(float64(blocks)*k.density) / t.longest
	if 2*(s.want-len(s.heap)) > affordable {
		return false
	}
	groups := (len(t.candidates) + lanes - 1) / lanes
	s.scores = slices.Grow(s.scores[:0], groups)[:groups]
	clear(s.scores)
	addRuns(s.scores, k.blocks, k.groups, s.runs)
	if s.findContenders(t.candidates, unit, slack); len(s.contenders) > affordable {
		return false
	}
	if len(s.contenders) > 0 {
		s.offerContenders(history, t)
	}
	return true
}

// offerContenders scores the likeliest first, which may rule out the rest.
func (s *selection) offerContenders(history matrix.Row, t *tier) {
	values := s.spread(history)
	slices.Sort(s.contenders)
	for _, c := range slices.Backward(s.contenders) {
		if s.outdoes(c) {
			break
		}
		if sum := dot(t.sketch.rows.Row(c.index()), values); sum >= s.floor {
			s.offer(t.candidates[c.index()], toScore(sum))
		}
	}
	s.unspread(history)
}

// outdoes reports whether all that the selection wants already score more than a contender can.
func (s *selection) outdoes(contender key) bool {
	return len(s.heap) == s.want && contender.score() < s.heap[0].score()
}

// planRuns lists the runs that a history needs, and returns their number of blocks.
func (s *selection) planRuns(history matrix.Row, t *tier, scale float64) (blocks int) {
	runs, n := slices.Grow(s.runs[:0], history.Len())[:history.Len()], 0
	starts, values := t.sketch.starts, history.Values[:len(history.Index)]
	for e, item := range history.Index {
		r := run{starts[item], starts[item+1], int32(math.RoundToEven(float64(values[e]) * float64(t.peaks[item]) * scale))}
		runs[n] = r
		n += int(min(1, r.end-r.start))
		blocks += int(r.end - r.start)
	}
	s.runs = runs[:n]
	return blocks
}

// findContenders raises the floor by the least that each candidate can score,
// and lists the candidates that may still reach it.
func (s *selection) findContenders(candidates []int32, unit, slack float64) {
	s.kept, s.contenders = append(s.kept[:0], s.heap...), s.contenders[:0]
	for group := 0; ; group++ {
		skipped, mask := firstAbove(s.scores[group:], int16(min((s.floor-slack)/unit-1, fullScale)))
		if mask == 0 {
			break
		}
		for group += skipped; mask != 0; mask &= mask - 1 {
			lane := bits.TrailingZeros32(mask)
			place, sum := group*lanes+lane, float64(s.scores[group][lane])*unit
			if place >= len(candidates) || !s.admits(candidates[place]) || sum+slack < s.floor {
				continue
			}
			i := candidates[place]
			s.contenders = append(s.contenders, newKey(int32(place), s.boosted(i, toScore(sum+slack))))
			s.keep(newKey(i, s.boosted(i, toScore(sum-slack))))
		}
	}
	s.contenders = slices.DeleteFunc(s.contenders, s.outdoes)
	s.heap = append(s.heap[:0], s.kept...)
}
