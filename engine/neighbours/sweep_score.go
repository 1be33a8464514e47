package neighbours

import (
	"slices"

	"kindred.dev/kindred/engine/neighbours/kernel"
	"kindred.dev/kindred/engine/similarity"
	"kindred.dev/kindred/engine/topk"
)

// filterAndScore scores a row with the lanes that pass the prefilter.
func (s *sweeper) filterAndScore(rank int, sums *laneSums) {
	row, threshold := &s.rows[rank], s.thresholds[rank].forPrefilter()
	size := s.bound.Base + s.bound.Span*float64(len(row.index))
	passed := s.set.Filter(&s.prefilter, &sums[s.bound.Sum], s.lanes, size, threshold, row.scale)
	tied := passed != 0 && s.tiesWithRejected(rank, sums)
	if tied {
		passed = s.set.Filter(&s.rejected.prefilter, &sums[s.bound.Sum], s.lanes, size, threshold, unreachable)
	}
	if passed == 0 {
		return
	}
	lanes := s.passed.list(passed, rank-s.start)
	if accepted := s.score(rank, lanes, sums); accepted == 0 && !tied && len(lanes) > s.lanes/2 && rank >= s.start+s.lanes {
		s.rejected.rank = rank
		copy(s.rejected.sums[:s.numSums], sums[:])
	}
}

// score offers a row and some lanes to each other, and counts the lanes that accepted it.
func (s *sweeper) score(rank int, lanes []uint8, sums *laneSums) (accepted int) {
	m, row, threshold := s.measure, &s.rows[rank], s.thresholds[rank].load()
	outbox, n := s.outbox[:cap(s.outbox)], len(s.outbox)
	for _, lane := range lanes {
		sums.read(lane, s.numSums, &s.pair)
		if s.skipsDisjoint && s.pair[similarity.N] == 0 {
			continue
		}
		other := &s.rows[s.start+int(lane)]
		score := m.Score(&s.pair, &row.profile, &other.profile)
		candidate := topk.PositiveKey(score, other.id)
		outbox[n] = offer{rank, candidate}
		n += one(candidate > threshold)
		if m.Directed() {
			s.pair.Swap()
			score = m.Score(&s.pair, &other.profile, &row.profile)
		}
		own, mirrored := &s.own[lane], topk.PositiveKey(score, row.id)
		if accepted += one(mirrored > own.Threshold); own.Push(mirrored) {
			own.Prune(s.k)
			s.prefilter.Threshold[lane] = s.bound.threshold(own.Threshold.Score(), &other.profile)
		}
	}
	if s.outbox = outbox[:n]; n >= outboxSize {
		s.flush()
	}
	return accepted
}

func (s *sweeper) flush() {
	s.deliver(s.outbox)
	s.outbox = s.outbox[:0]
}

// rejectedRow is the last row that many lanes had to score, and that all rejected.
// A later row with the same profile and sums ties with it and has a greater id, so
// they would reject it too. Unary data is full of ties, which no bound can prune.
type rejectedRow struct {
	rank int
	sums laneSums
	// prefilter is the sweeper's with the lanes' thresholds disabled. It passes
	// only the lanes that may be neighbours of the tied row itself.
	prefilter kernel.Prefilter
}

func (s *sweeper) tiesWithRejected(rank int, sums *laneSums) bool {
	if rank <= s.rejected.rank || s.rows[rank].profile != s.rows[s.rejected.rank].profile {
		return false
	}
	return slices.Equal(sums[:s.numSums], s.rejected.sums[:s.numSums])
}
