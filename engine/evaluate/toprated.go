package evaluate

import (
	"cmp"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// hideTopRated makes the split of the paper's protocol. Everyone else keeps all
// their ratings while one user is scored, so Train has all the interactions, and
// each case carries the row that is left to its user.
func (d *splitter) hideTopRated() (*Split, error) {
	o, byUser, users := d.options, d.data.Interactions.ByUser, d.users
	s := &Split{Train: d.data.Data(), options: o, protocol: o.describe("split=user")}
	s.Train.Log = nil // it would give the hidden ratings away
	if o.Users > 0 {
		users = users[:min(o.Users, len(users))]
	}
	for _, length := range o.At {
		var cases []testCase
		for _, user := range users {
			if byUser.Size(user) < 2*length {
				continue
			}
			if best := d.bestEntries(user); len(best) > 0 {
				cases = append(cases, hide(user, byUser.Row(user), best[:min(length, len(best))]))
			}
		}
		if len(cases) == 0 {
			return nil, nothingHidden("none has %d ratings with a relevant one among them; ask for shorter lists, or use the %s protocol", 2*length, Holdout)
		}
		s.rounds = append(s.rounds, round{[]int{length}, cases, len(cases)})
	}
	return s, nil
}

// bestEntries returns the places in a user's row of their relevant ratings, highest
// first. Ties go by hash, as id order would favour what rankings favour.
func (d *splitter) bestEntries(user int32) (best []int) {
	row, h := d.data.Interactions.ByUser.Row(user), d.hashes
	threshold := meanPlusDeviation(row.Values)
	if from := d.options.RelevantFrom; from != nil {
		threshold = *from
	}
	for e, value := range row.Values {
		if value >= float32(threshold) {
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

func hide(user int32, row matrix.Row, places []int) testCase {
	slices.Sort(places)
	t := testCase{user: user, row: &matrix.Row{}}
	for e, item := range row.Index {
		if len(places) > 0 && places[0] == e {
			t.relevant, places = append(t.relevant, item), places[1:]
		} else {
			t.row.Index, t.row.Values = append(t.row.Index, item), append(t.row.Values, row.Values[e])
		}
	}
	return t
}
