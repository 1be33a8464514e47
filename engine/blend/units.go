package blend

import (
	"cmp"
	"math"

	"kindred.dev/kindred/engine/matrix"
)

// A catalogue with over manySold items has its units measured on about unitDraws of them.
const manySold, unitDraws = 50_000, 4096

// unitWeights returns how much each item's row counts for the unit of a table, which is in proportion to its users.
// In a large catalogue, most count for nothing: the weights are those of a systematic sample.
func unitWeights(items []ItemFeatures) []float64 {
	weights, sold, total := make([]float64, len(items)), 0, 0.0
	for item, f := range items {
		if weights[item] = math.Exp(float64(f[itemUsers])); f[itemUnsold] == 0 {
			sold, total = sold+1, total+weights[item]
		}
	}
	if sold <= manySold {
		return weights
	}
	reached := 0.5
	for item, f := range items {
		before := reached
		if f[itemUnsold] == 0 {
			reached += float64(weights[item] * (unitDraws / total))
		}
		weights[item] = math.Floor(reached) - math.Floor(before)
	}
	return weights
}

// unitOf is the mean of the greatest entry of a table's rows, by their unitWeights.
// Dividing by it puts tables of any measure, and of any amount of data, on one scale.
func unitOf(table *matrix.CSR, weights []float64) float32 {
	var sum, total float64
	for i, weight := range weights {
		if row := table.Row(int32(i)); weight > 0 && row.Len() > 0 {
			var greatest int32 // the bits of positive numbers are ordered as they are, and quicker to compare
			for _, value := range row.Values {
				greatest = max(greatest, int32(math.Float32bits(value)))
			}
			sum, total = sum+float64(weight*float64(math.Float32frombits(uint32(greatest)))), total+weight
		}
	}
	return cmp.Or(float32(sum/max(total, 1e-30)), 1)
}
