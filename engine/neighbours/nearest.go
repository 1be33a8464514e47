package neighbours

import (
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// nearest returns a row's k best neighbours, from the index and from known,
// best first. The result lasts until the next call.
func (s *scatter) nearest(self int32, row matrix.Row, x *similarity.Profile, k int, known topk.Buffer) []topk.Key {
	capacity := topk.BufferSize(k) * (1 + 3*one(s.factors != nil)) // selectProducts prunes as it sees fit
	s.candidates = topk.Buffer{Keys: append(slices.Grow(s.candidates.Keys[:0], capacity)[:0:capacity], known.Keys...), Threshold: known.Threshold}
	if s.factors != nil {
		s.selectProducts(self, row, x, k)
	} else {
		s.add(row, x)
		s.selectAny(self, x, k)
	}
	s.sorted = s.candidates.Best(k, s.sorted)
	return s.sorted
}

// selectAny offers the rows that pass the prefilter, for any measure, and empties the cells.
func (s *scatter) selectAny(self int32, x *similarity.Profile, k int) {
	if s.offerDisjoint(self, x, k); len(s.candidates.Keys) >= k {
		s.candidates.Prune(k)
	}
	m, profiles := s.measure, s.measure.Profiles()
	size, threshold := s.bound.Base+s.bound.Span*x.Size, s.bound.threshold(s.candidates.Threshold.Score(), x)
	skipsDisjoint := m.ReadsOverlap()
	s.drain(func(rows []int32) {
		for _, lane := range s.filter(rows, size, threshold) {
			s.lanes.read(lane, s.first+s.width, &s.pair)
			y := rows[lane]
			if y == self || skipsDisjoint && s.pair[similarity.N] == 0 {
				continue
			}
			if s.candidates.Push(topk.PositiveKey(m.Score(&s.pair, x, &profiles[y]), y)) {
				s.candidates.Prune(k)
				threshold = s.bound.threshold(s.candidates.Threshold.Score(), x)
			}
		}
	})
}

// filter returns the lanes of the drained rows that are worth scoring.
func (s *scatter) filter(rows []int32, size, threshold float64) []uint8 {
	if threshold > 0 {
		gather(s.prefilter.Scale[:], s.scales, rows)
	}
	if s.sizes != nil {
		gather(s.prefilter.Size[:], s.sizes, rows)
	}
	lanes := (len(rows) + kernel.FloatLanes - 1) &^ (kernel.FloatLanes - 1)
	passed := s.passed.list(s.set.Filter(&s.prefilter, &s.lanes[s.bound.Sum], lanes, size, threshold, unreachable), len(rows))
	for _, lane := range passed {
		kernel.Prefetch(s.measure.Profiles()[rows[lane]:][:1])
	}
	return passed
}

func gather(into, from []float64, rows []int32) {
	into = into[:len(rows)]
	for i, y := range rows {
		into[i] = from[y]
	}
}

// offerDisjoint offers the best of the rows that share no column with x.
func (s *scatter) offerDisjoint(self int32, x *similarity.Profile, k int) {
	m, profiles := s.measure, s.measure.Profiles()
	offered, kthScore := 0, s.candidates.Threshold.Score()
	s.pair = similarity.Sums{}
	for _, run := range s.byWeight {
		before := offered
		for _, y := range run {
			if y == self || s.cells[int(y)*s.width+similarity.N] > 0 {
				continue
			}
			score := m.Score(&s.pair, x, &profiles[y])
			if s.candidates.Push(topk.PositiveKey(score, y)) {
				s.candidates.Prune(k)
			}
			if m.Reach() == similarity.AllPairs {
				continue
			}
			// Scores only fall from here on, but a tie may still win by its id.
			if !(score > 0) || score < kthScore {
				return
			}
			if offered++; offered == k {
				kthScore = score
			}
			if offered-before == k {
				break
			}
		}
	}
}
