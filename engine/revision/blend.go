package revision

import (
	"strings"

	"kindred.dev/kindred/engine/blend"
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
	into.Items = blend.FromFloats[blend.ItemFeatures](d.numbers(next[float32](d), items*blend.Width[blend.ItemFeatures]()))
}
