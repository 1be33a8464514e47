package recommend

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/selection"
	"kindred.dev/kindred/engine/topk"
)

// MaxReasons is the number of reasons in an explanation, at most.
const MaxReasons = 5

// roundingError is the share of a score below which a remainder is only rounding.
const roundingError = 3e-7

// Explanation breaks a score down. It names only items of the asking user's own history.
type Explanation struct {
	// Reasons are the greatest positive contributions, greatest first.
	Reasons []Reason
	// Remainder is the score less the reasons' contributions.
	Remainder float32
	// Signals divides the same score among the signals of a blend. It is nil under other rankings.
	Signals []SignalPart
}

// SignalPart is what one signal adds to a score.
type SignalPart struct {
	Name         string
	Contribution float32
}

// Reason is what one item of the history adds to a score.
type Reason struct {
	Item int32
	// Value is the item's value in the history.
	Value        float32
	Contribution float32
}

func (r *Recommender) explain(page []Result, history matrix.Row, m method, s *selection.Selection) error {
	values := s.Spread(history)
	defer s.Unspread(history)
	var best topReasons
	visit, credit := best.consider, (*attribution)(nil)
	if !r.itemMode() {
		credit = r.newAttribution(values, s)
		visit = credit.add
	}
	explanations := make([]Explanation, len(page))
	for i := range page {
		result := &page[i]
		if best = (topReasons{}); result.Source == Neighbours {
			err := m.terms(result.Index, values, visit)
			if credit != nil {
				credit.flush(history, &best)
			}
			if err != nil {
				return err
			}
		}
		explanations[i] = best.explanation(result.Score, s.Multiplier(result.Index, result.Score), values)
		result.Why = &explanations[i]
	}
	return nil
}

// topReasons keeps the greatest positive contributions, greatest first. Unused places are zero.
type topReasons [MaxReasons]topk.Key

func (s *topReasons) consider(item int32, amount float64) {
	k, at := topk.NewKey(float32(amount), item), len(s)-1
	if amount <= 0 || k < s[at] {
		return
	}
	for ; at > 0 && s[at-1] < k; at-- {
		s[at] = s[at-1]
	}
	s[at] = k
}

func (s *topReasons) explanation(score float32, boost float64, values []float32) Explanation {
	reasons, remainder := make([]Reason, 0, MaxReasons), float64(score)
	for _, k := range s {
		if k != 0 {
			contribution := selection.ToScore(float64(k.Score()) * boost)
			reasons = append(reasons, Reason{k.Index(), values[k.Index()], contribution})
			remainder -= float64(contribution)
		}
	}
	if math.Abs(remainder) < roundingError*math.Abs(float64(score)) {
		remainder = 0
	}
	return Explanation{Reasons: reasons, Remainder: selection.ToScore(remainder)}
}

// attribution divides each neighbouring user's term among the items that they share
// with the asking user, so that an explanation tells nothing about the neighbour.
type attribution struct {
	byUser *matrix.CSR
	// values and amounts have a place for every item.
	values  []float32
	amounts []float64
	shared  map[int32][]share
	scratch []share
}

func (r *Recommender) newAttribution(values []float32, s *selection.Selection) *attribution {
	return &attribution{byUser: r.model.Interactions.ByUser, values: values, amounts: s.Zeros(s.Size), shared: map[int32][]share{}}
}

// share is the part of a neighbour's term that goes to one item.
type share struct {
	item int32
	part float32
}

func (a *attribution) add(user int32, term float64) {
	for _, share := range a.sharedWith(user) {
		a.amounts[share.item] += float64(share.part) * term
	}
}

// sharedWith weighs the shared items by the asking user's own positive values.
func (a *attribution) sharedWith(user int32) []share {
	shares, ok := a.shared[user]
	if ok {
		return shares
	}
	var total float32
	a.scratch = a.scratch[:0]
	for _, item := range a.byUser.Row(user).Index {
		if value := a.values[item]; value > 0 {
			a.scratch, total = append(a.scratch, share{item, value}), total+value
		}
	}
	shares = slices.Clone(a.scratch)
	for i := range shares {
		shares[i].part /= total
	}
	a.shared[user] = shares
	return shares
}

// flush offers the amounts to best, and clears them.
func (a *attribution) flush(history matrix.Row, best *topReasons) {
	for _, item := range history.Index {
		best.consider(item, a.amounts[item])
		a.amounts[item] = 0
	}
}
