package blend

import "math"

// expSteps is the number of steps into which exp32 divides a doubling.
const expSteps = 256

// expTable holds the bits of 2^(i/expSteps).
var expTable = func() (table [expSteps]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i) / expSteps))
	}
	return table
}()

// exp32 is float32(math.Exp(x)) to the bit for |x| < 80, and several times as fast. A table and a cubic give 42
// good bits. In the rare case that those cannot tell which way to round, it asks math.Exp (Ziv's strategy).
func exp32(x float64) float32 {
	const (
		// Adding this rounds a number to a whole one, which is then in the low bits.
		rounder = 3 << 51
		// A float32 lacks the low 29 bits of a float64, of which the lowest 13 are in doubt here.
		lacking, doubt = 1 << 29, 1 << 13
	)
	shifted := float64(x*(expSteps/math.Ln2)) + rounder
	steps, r := math.Float64bits(shifted), x-(shifted-rounder)*(math.Ln2/expSteps)
	y := math.Float64frombits(expTable[steps%expSteps]+steps/expSteps<<52) * (1 + r + r*r*(0.5+r*(1.0/6)))
	if (math.Float64bits(y)-lacking/2+doubt)%lacking < 2*doubt {
		y = math.Exp(x)
	}
	return float32(y)
}
