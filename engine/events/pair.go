package events

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxHalvings keeps the squares of old values above 0 in a float32.
	maxHalvings = 40
	// residue is the share of its terms below which a sum is 0 but for rounding.
	residue = 1e-7
)

// Reason says why the model learns nothing from an event or a pair.
type Reason int

// The reasons. The first is for an event, and the others for a pair.
const (
	OutsideWindow Reason = iota
	NotPositive
	BelowMinValue
	LargeUser
	SmallUser
	SmallItem
	reasonCount
)

// pair merges the events of one user and one item.
type pair struct {
	*Rules
	windowStart int64
	least       float32

	// terms holds the events that count, in the order in which they came.
	terms []term
	seen  bool
}

type term struct {
	value float32
	time  int64
}

func newPair(r *Rules) pair { return pair{Rules: r, windowStart: r.WindowStart(), least: r.minValue()} }

func (p *pair) reset() { p.terms, p.seen = p.terms[:0], false }

// add takes event i as of a time, and reports whether it counts.
func (p *pair) add(h *History, i int, time int64) bool {
	kind := p.Kind(h.Kind(i))
	p.seen = p.seen || kind.Seen
	if kind.Weight == 0 || time < p.windowStart {
		return false
	}
	p.terms = append(p.terms, term{p.Value(h, i), time})
	return true
}

// drops reports whether a merged value is left out, and why.
func (p *pair) drops(value float32) (Reason, bool) {
	if value <= 0 && p.Counts {
		return NotPositive, true
	}
	return BelowMinValue, value < p.least
}

// merged returns the raw value and the newest time of the terms.
func (p *pair) merged() (value float32, newest int64) {
	for i, t := range p.terms {
		switch {
		case p.Duplicates == Sum:
		case i == 0, p.keepsLatest() && t.time >= newest, p.Duplicates == Max && p.decayed(t) > float64(value):
			value = float32(p.decayed(t))
		}
		newest = max(newest, t.time)
	}
	if p.Duplicates == Sum {
		value = p.sum()
	}
	return value, newest
}

func (p *pair) decayed(t term) float64 {
	if p.HalfLife == 0 {
		return float64(t.value)
	}
	age := float64(max(0, p.Newest/Second-t.time/Second))
	return float64(t.value) * math.Exp2(-min(maxHalvings, age/p.HalfLife))
}

// sum adds in a fixed order, so that the order of the rows cannot show. A return
// takes back its share of the purchases, whatever their age.
func (p *pair) sum() float32 {
	slices.SortFunc(p.terms, func(a, b term) int { return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.time, b.time)) })
	var gains, losses, decayedGains, decayedLosses float64
	for _, t := range p.terms {
		if t.value > 0 {
			gains, decayedGains = gains+float64(t.value), decayedGains+p.decayed(t)
		} else {
			losses, decayedLosses = losses-float64(t.value), decayedLosses-p.decayed(t)
		}
	}
	switch net := gains - losses; {
	case math.Abs(net) <= residue*(gains+losses):
		return 0
	case net > 0:
		return float32(min(MaxValue, net*(decayedGains/gains)))
	default:
		return float32(max(-MaxValue, net*(decayedLosses/losses)))
	}
}
