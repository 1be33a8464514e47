package recommend

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// MaxReasons is the number of reasons in an explanation, at most.
const MaxReasons = 5

// residue is the share of a score below which a remainder is only rounding.
const residue = 3e-7

// Explanation breaks a score down. It names only items of the asking user's own history.
type Explanation struct {
	// Reasons are the greatest positive contributions, greatest first.
	Reasons []Reason
	// Remainder is the score less the reasons' contributions.
	Remainder float32
}

// Reason is what one item of the history adds to a score.
type Reason struct {
	Item int32
	// Value is the item's value in the history.
	Value        float32
	Contribution float32
}

func (r *Recommender) explain(page []Result, history matrix.Row, m method, s *selection) error {
	values := s.spread(history)
	defer s.unspread(history)
	var best strongest
	visit, credit := best.consider, (*ledger)(nil)
	if !r.itemMode() {
		credit = &ledger{byUser: r.model.Interactions.ByUser, values: values, amounts: s.zeros(s.size), shared: map[int32][]share{}}
		visit = credit.add
	}
	explanations := make([]Explanation, len(page))
	for i := range page {
		result := &page[i]
		if best = (strongest{}); result.Source == Neighbours {
			err := m.terms(result.Index, values, visit)
			if credit != nil {
				credit.settle(history, &best)
			}
			if err != nil {
				return err
			}
		}
		explanations[i] = best.explanation(result.Score, multiplier(result.Score, s.Factor(result.Index)), values)
		result.Why = &explanations[i]
	}
	return nil
}

// strongest keeps the greatest positive contributions, greatest first. Unused places are zero.
type strongest [MaxReasons]key

func (s *strongest) consider(item int32, amount float64) {
	k, at := newKey(item, float32(amount)), len(s)-1
	if amount <= 0 || k < s[at] {
		return
	}
	for ; at > 0 && s[at-1] < k; at-- {
		s[at] = s[at-1]
	}
	s[at] = k
}

func (s *strongest) explanation(score float32, boost float64, values []float32) Explanation {
	reasons, remainder := make([]Reason, 0, MaxReasons), float64(score)
	for _, k := range s {
		if k != 0 {
			contribution := toScore(float64(k.score()) * boost)
			reasons = append(reasons, Reason{k.index(), values[k.index()], contribution})
			remainder -= float64(contribution)
		}
	}
	if math.Abs(remainder) < residue*math.Abs(float64(score)) {
		remainder = 0
	}
	return Explanation{reasons, toScore(remainder)}
}

// ledger divides each neighbouring user's term among the items that they share
// with the asking user, so that an explanation tells nothing about the neighbour.
type ledger struct {
	byUser *matrix.CSR
	// values and amounts have a place for every item.
	values  []float32
	amounts []float64
	shared  map[int32][]share
	draft   []share
}

// share is the part of a neighbour's term that goes to one item.
type share struct {
	item int32
	part float32
}

func (l *ledger) add(user int32, term float64) {
	for _, share := range l.sharedWith(user) {
		l.amounts[share.item] += float64(share.part) * term
	}
}

// sharedWith weighs the shared items by the asking user's own positive values.
func (l *ledger) sharedWith(user int32) []share {
	shares, ok := l.shared[user]
	if ok {
		return shares
	}
	var total float32
	l.draft = l.draft[:0]
	for _, item := range l.byUser.Row(user).Index {
		if value := l.values[item]; value > 0 {
			l.draft, total = append(l.draft, share{item, value}), total+value
		}
	}
	shares = slices.Clone(l.draft)
	for i := range shares {
		shares[i].part /= total
	}
	l.shared[user] = shares
	return shares
}

// settle hands the amounts over, and empties the ledger.
func (l *ledger) settle(history matrix.Row, best *strongest) {
	for _, item := range history.Index {
		best.consider(item, l.amounts[item])
		l.amounts[item] = 0
	}
}
