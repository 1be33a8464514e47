package weights

import (
	"strconv"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// MaxK is the most neighbours that weights are learned over. Time grows with its cube.
const MaxK = 2000

// Params shapes the regression. The zero value is plain ridge regression with DefaultLambda.
type Params struct {
	// Lambda is the ridge.
	Lambda float64
	// Dropout adds this share of each neighbour's own square G[i][i] to its ridge,
	// which is what training on histories with entries dropped at random does.
	Dropout float64
	// Damping gives a user with n entries a weight of n^−Damping in G.
	Damping float64
}

// Validate checks the ranges.
func (p Params) Validate() error {
	switch {
	case p.Lambda != 0 && !(p.Lambda >= 1e-30 && p.Lambda <= 1e30):
		return fault.New(fault.InvalidSettings, "lambda is %g; it must be a number above 0, from 1e-30 to 1e30", p.Lambda)
	case !(p.Dropout >= 0 && p.Dropout <= 100):
		return fault.New(fault.InvalidSettings, "dropout is %g; it must be a number from 0 to 100", p.Dropout)
	case !(p.Damping >= 0 && p.Damping <= 1):
		return fault.New(fault.InvalidSettings, "damping is %g; it must be a number from 0 to 1", p.Damping)
	}
	return nil
}

// unaryLambda is the default ridge where every value is 1.
const unaryLambda = 300

// DefaultLambda is 300 times the mean square of the values, to two digits.
// G grows with that square, so the unit of the values does not matter.
func DefaultLambda(r *matrix.Interactions) float64 {
	squares := 0.0
	for _, value := range r.ByUser.Values {
		squares += float64(value) * float64(value)
	}
	if squares == 0 {
		return unaryLambda
	}
	return Round(unaryLambda * squares / float64(r.ByUser.Entries()))
}

// Round keeps two digits of a ridge, which is all that matters, and keeps it in range.
func Round(lambda float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(lambda, 'e', 1, 64), 64) // its own output
	return max(1e-30, min(rounded, 1e30))
}
