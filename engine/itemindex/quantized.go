package itemindex

import (
	"math"
	"math/bits"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

const (
	// lanes is the number of candidates in a group, which one vector holds.
	lanes = 32
	// levels is the byte that stands for an item's greatest weight.
	levels = 127
	// fullScale is the most that an approximate score may reach, safely within an int16.
	fullScale = 32000
	// leastDensity is the number of weights in an average block below which quantizing saves nothing.
	leastDensity = 1.5
)

// quantizedIndex holds a tier's weights rounded to bytes (scalar quantization).
// Adding them up, a group of
// candidates at a time, gives every score to within a known error. Only the few
// candidates that may then be among the best are scored exactly.
type quantizedIndex struct {
	// starts holds each item's first block, and then their end.
	starts []int32
	// A block is an item's weights for one group. Blocks of zeros are left out.
	blocks []block
	groups []uint16
	// rows holds each candidate's neighbours in index order, so that an exact
	// score is summed in the same order with and without this index.
	rows    *matrix.CSR
	density float64
}

// block has lane l at byte 2l, and lane 16+l at byte 2l+1, as two vectors of int16 want them.
type block [lanes]int8

// approxScores holds one group's scores, in a unit that each request chooses.
type approxScores [lanes]int16

// run asks for blocks[start:end], each times factor/128.
type run struct{ start, end, factor int32 }

// quantize returns nil if a tier's candidates share too few neighbours, or have too many.
func quantize(t *tier) *quantizedIndex {
	postings, count := t.postings, 0
	for item := range int32(postings.Rows()) {
		last := int32(-1)
		for _, place := range postings.Row(item).Index {
			if place/lanes != last {
				last, count = place/lanes, count+1
			}
		}
	}
	q := &quantizedIndex{density: float64(postings.Entries()) / float64(max(1, count))}
	if q.density < leastDensity || t.longest > fullScale/8 {
		return nil
	}
	q.rows = postings.Transpose()
	q.starts, q.blocks, q.groups = make([]int32, postings.Rows()+1), memory.Alloc[block](count), make([]uint16, count)
	at := int32(-1)
	for item := range int32(postings.Rows()) {
		row := postings.Row(item)
		for e, place := range row.Index {
			if e == 0 || place/lanes != row.Index[e-1]/lanes {
				at++
			}
			q.groups[at] = uint16(place / lanes)
			if weight := row.Values[e]; weight != 0 {
				q.blocks[at][place%16*2+place%lanes/16] = int8(math.Round(levels * float64(weight) / float64(t.maxWeight[item])))
			}
		}
		q.starts[item+1] = at + 1
	}
	return q
}

// grouped reorders a tier's candidates so that those of a group share many
// neighbours, which about halves the blocks. The first one left starts each group.
func grouped(t *tier, table *matrix.CSR) []int32 {
	order, shared := make([]int32, 0, len(t.candidates)), make([]int32, len(t.candidates))
	s := selection.New(len(t.candidates))
	for first, candidate := range t.candidates {
		if !s.Open.Has(int32(first)) {
			continue
		}
		clear(shared)
		for _, neighbour := range table.Row(candidate).Index {
			places := t.postings.Row(neighbour).Index
			from, _ := slices.BinarySearch(places, int32(first))
			for _, place := range places[from:] {
				shared[place]++
			}
		}
		s.Begin(lanes)
		for place := first; place < len(shared); place++ {
			s.Offer(int32(place), float32(shared[place]))
		}
		for _, k := range s.Best.Keys() {
			s.Open.Remove(k.Index())
			order = append(order, t.candidates[k.Index()])
		}
	}
	return order
}

// search is a selection, with scratch space for quantized indexes.
type search struct {
	*selection.Selection
	runs   []run
	scores []approxScores
	// contenders holds places in a tier, each with the most that it can score after boosts.
	contenders []topk.Key
	kept       []topk.Key
}

// offerQuantized offers a tier's candidates. It offers none, and returns false, if reading the postings is quicker.
func (s *search) offerQuantized(history matrix.Row, t *tier, b bounds) bool {
	q := t.quantized
	// Each term errs by half a level of its item's greatest weight, and by a unit for its two roundings.
	terms := float64(min(t.longest, history.Len()))
	quantizationError := min(b.terms, terms*b.term) / (2 * levels)
	unit := (b.score + quantizationError) / (fullScale - terms)
	margin := quantizationError + (terms+1)*unit

	blocks := s.planRuns(history, t, 128/(levels*unit))
	// So many exact scores cost as much as reading the postings.
	affordable := int(float64(blocks)*q.density) / t.longest
	if 2*(s.K-len(s.Best.Keys())) > affordable {
		return false
	}
	groups := (len(t.candidates) + lanes - 1) / lanes
	s.scores = slices.Grow(s.scores[:0], groups)[:groups]
	clear(s.scores)
	addRuns(s.scores, q.blocks, q.groups, s.runs)
	if s.findContenders(t.candidates, unit, margin); len(s.contenders) > affordable {
		return false
	}
	if len(s.contenders) > 0 {
		s.offerContenders(history, t)
	}
	return true
}

// offerContenders scores the likeliest first, which may rule out the rest.
func (s *search) offerContenders(history matrix.Row, t *tier) {
	for _, c := range s.contenders {
		selection.Prefetch(t.quantized.rows.Row(c.Index()))
	}
	values := s.Spread(history)
	slices.Sort(s.contenders)
	for _, c := range slices.Backward(s.contenders) {
		if s.beats(c) {
			break
		}
		if sum := selection.Dot(t.quantized.rows.Row(c.Index()), values); sum >= s.Threshold {
			s.Offer(t.candidates[c.Index()], selection.ToScore(sum))
		}
	}
	s.Unspread(history)
}

// beats reports whether all the kept candidates already score more than a contender can.
func (s *search) beats(contender topk.Key) bool {
	return s.Best.Full() && contender.Score() < s.Best.Min().Score()
}

// planRuns lists the runs that a history needs, and returns their number of blocks.
func (s *search) planRuns(history matrix.Row, t *tier, scale float64) (blocks int) {
	runs, n := slices.Grow(s.runs[:0], history.Len())[:history.Len()], 0
	starts, values := t.quantized.starts, history.Values[:len(history.Index)]
	for e, item := range history.Index {
		r := run{starts[item], starts[item+1], int32(math.RoundToEven(float64(values[e]) * float64(t.maxWeight[item]) * scale))}
		runs[n] = r
		n += int(min(1, r.end-r.start))
		blocks += int(r.end - r.start)
	}
	s.runs = runs[:n]
	return blocks
}

// findContenders raises the threshold by the least that each candidate can score,
// and lists the candidates that may still reach it.
func (s *search) findContenders(candidates []int32, unit, margin float64) {
	s.kept, s.contenders = append(s.kept[:0], s.Best.Keys()...), s.contenders[:0]
	for group := 0; ; group++ {
		skipped, mask := firstAbove(s.scores[group:], int16(min((s.Threshold-margin)/unit-1, fullScale)))
		if mask == 0 {
			break
		}
		for group += skipped; mask != 0; mask &= mask - 1 {
			lane := bits.TrailingZeros32(mask)
			place, sum := group*lanes+lane, float64(s.scores[group][lane])*unit
			if place >= len(candidates) || !s.Admits(candidates[place]) || sum+margin < s.Threshold {
				continue
			}
			i := candidates[place]
			s.contenders = append(s.contenders, topk.NewKey(s.Boosted(i, selection.ToScore(sum+margin)), int32(place)))
			s.Keep(topk.NewKey(s.Boosted(i, selection.ToScore(sum-margin)), i))
		}
	}
	s.contenders = slices.DeleteFunc(s.contenders, s.beats)
	s.Best.Reset(s.K)
	for _, key := range s.kept {
		s.Best.Push(key)
	}
}
