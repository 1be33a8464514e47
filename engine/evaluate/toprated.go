package evaluate

import (
	"cmp"
	"math"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
)

// hideTopRated makes the split of the paper's protocol. Everyone else keeps all
// their ratings while one user is scored, so Train is the whole data set, and
// each probe carries the history that is left to its user.
func hideTopRated(r *matrix.Interactions, o Options) (*Split, error) {
	s := &Split{Train: r, options: o, protocol: o.describe("split=user")}
	h := newHashes(r, o.Seed)
	users := h.sample(indices(r.Users.Len()), o.Users)
	for _, length := range o.At {
		var probes []probe
		for _, user := range users {
			if r.ByUser.Size(user) < 2*length {
				continue
			}
			if best := s.bestEntries(h, user); len(best) > 0 {
				probes = append(probes, hide(user, r.ByUser.Row(user), best[:min(length, len(best))]))
			}
		}
		if len(probes) == 0 {
			return nil, fault.New(fault.InvalidData, "%w: none has %d ratings with a relevant one among them; ask for shorter lists, or use the %s protocol",
				ErrNothingHidden, 2*length, Holdout)
		}
		s.rounds = append(s.rounds, round{[]int{length}, probes})
	}
	return s, nil
}

// bestEntries returns the places in a user's row of their relevant ratings,
// highest first. Ties go by lot, as id order would favour what rankings favour.
func (s *Split) bestEntries(h hashes, user int32) (best []int) {
	row := s.Train.ByUser.Row(user)
	relevant := s.relevant
	if s.options.RelevantFrom == nil {
		threshold := float32(meanPlusDeviation(row.Values))
		relevant = func(value float32) bool { return value >= threshold }
	}
	for e, value := range row.Values {
		if relevant(value) {
			best = append(best, e)
		}
	}
	slices.SortFunc(best, func(a, b int) int {
		return cmp.Or(cmp.Compare(row.Values[b], row.Values[a]), cmp.Compare(h.pair(user, row.Index[a]), h.pair(user, row.Index[b])))
	})
	return best
}

// meanPlusDeviation uses the sample deviation, so it needs two values.
func meanPlusDeviation(values []float32) float64 {
	var mean, squares float64
	for _, value := range values {
		mean += float64(value)
	}
	mean /= float64(len(values))
	for _, value := range values {
		squares += (float64(value) - mean) * (float64(value) - mean)
	}
	return mean + math.Sqrt(squares/float64(len(values)-1))
}

func hide(user int32, row matrix.Row, places []int) probe {
	slices.Sort(places)
	left := row.Len() - len(places)
	p := probe{user: neighbours.Query{Self: user, Row: matrix.Row{Index: make([]int32, 0, left), Values: make([]float32, 0, left)}}}
	for e, item := range row.Index {
		if len(places) > 0 && places[0] == e {
			p.hidden, places = appendEntry(p.hidden, item, row.Values[e]), places[1:]
		} else {
			p.user.Row = appendEntry(p.user.Row, item, row.Values[e])
		}
	}
	return p
}
