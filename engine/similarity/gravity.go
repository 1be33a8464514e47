package similarity

import "math"

var gravityMeasures = []Definition{{
	Name:    "gravity",
	Summary: "product of the rows' masses over their Jaccard distance squared; positive even with nothing shared",
	Params: []Param{
		{Name: "mass", Default: "count", Choices: []string{"count", "ratings"}, Summary: "a row's mass is its number of entries, or the sum of its values"},
		{Name: "massExponent", Default: "1", min: -10, max: 10, Summary: "power of the masses' product"},
		{Name: "distanceExponent", Default: "2", max: 100, Summary: "power of the distance"},
		{Name: "agreement", Default: "false", Choices: []string{"false", "true"}, Summary: "uses jmsd for Jaccard, so that values count"},
	},
	formula: gravity,
}}

func gravity(d *data, p arguments) (formula, error) {
	mass, err := gravityMass(d, p["mass"])
	if err != nil {
		return formula{}, err
	}
	f := formula{kind: Overlap, score: jaccard}
	if p["agreement"] == "true" {
		if err := needsScale(d, "gravity with agreement=true"); err != nil {
			return formula{}, err
		}
		f = jmsd(d)
	}
	closeness, massExponent, distanceExponent := f.score, p.number("massExponent"), p.number("distanceExponent")
	f.reach, f.bound = ByWeight, nil
	if distanceExponent > 0 {
		// 1/(1 − J) is (u − n)/(u − 2n), where u is the sum of the sizes.
		f.bound = &UpperBound{Root: distanceExponent, Span: 1, P: 1, Q: -1, R: -2}
	}
	f.factors = func(x *Profile, _ float64) (from, to float64) {
		weight := math.Pow(mass(x), massExponent)
		if math.IsInf(weight, 0) {
			return undefined, undefined
		}
		return weight, weight
	}
	f.score = func(s *Sums, x, y *Profile) float64 {
		if s[N] == 0 {
			return x.From * y.To
		}
		// The floor puts equal sets half an entry apart, where the paper divides by zero.
		distance := max(1-closeness(s, x, y), 0.5/(x.Size+y.Size-s[N]))
		if distanceExponent == 2 {
			return x.From * y.To / (distance * distance)
		}
		return x.From * y.To / math.Pow(distance, distanceExponent)
	}
	return f, nil
}

func gravityMass(d *data, kind string) (func(x *Profile) float64, error) {
	if kind == "ratings" {
		return func(x *Profile) float64 { return x.sum / d.numColumns }, needsNonNegative(d, "gravity with mass=ratings")
	}
	largest := 0
	for i := range int32(d.rows.Rows()) {
		largest = max(largest, d.rows.Size(i))
	}
	return func(x *Profile) float64 { return x.Size / float64(largest) }, nil
}
