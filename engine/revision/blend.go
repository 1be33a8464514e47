package revision

import (
	"slices"
	"strings"

	"kindred.dev/kindred/engine/blend"
	"kindred.dev/kindred/engine/matrix"
)

// No build comes near these limits. Features are logarithms, and signals are cosines, ridge weights or
// normalised counts.
const (
	maxFeature = 500
	maxSignal  = 1e15
)

// signalPart names the part that holds a signal's table.
func signalPart(signal blend.Signal) string { return "signal-" + strings.ToLower(signal.String()) }

func addBlendParts(parts map[string]pieces, b *blend.Model) {
	parts[blendPart] = encode(bytesOf(blend.Floats(b.Weights[:])), bytesOf(blend.Floats(b.Items)))
	for signal, table := range b.Tables {
		if table != nil {
			parts[signalPart(blend.Signal(signal))] = encode(sparseArrays(table)...)
		}
	}
}

// blend decodes all of a blend but its tables.
func (d *decoder) blend(into *blend.Model, items int) {
	copy(into.Weights[:], blend.FromFloats[blend.Weights](d.numbers(next[float32](d), len(into.Weights)*blend.Width[blend.Weights]())))
	features := d.numbers(next[float32](d), items*blend.Width[blend.ItemFeatures]())
	d.atMost(features, maxFeature)
	into.Items = blend.FromFloats[blend.ItemFeatures](features)
}

func (d *decoder) signal(items int) *matrix.CSR {
	table := d.table(items)
	d.atMost(table.Values, maxSignal)
	return table
}

func (d *decoder) atMost(values []float32, size float32) {
	d.require(!slices.ContainsFunc(values, func(value float32) bool { return value > size || value < -size }), "has a value that no build gives")
}
