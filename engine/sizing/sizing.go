// Package sizing estimates the memory that a model needs.
package sizing

import (
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/pipeline"
)

// BuildMemory is the peak of the largest step, with room for the program and its garbage.
// The items of r include the catalogue's.
func BuildMemory(r *matrix.Interactions, s *dataset.Summary, o pipeline.Options) int64 {
	const program = 32 << 20
	settings := o.Settings.WithDefaults()
	peak := neighbours.Memory(r, settings.Mode, settings.K)
	blends := settings.Ranking == model.BlendRanking
	if blends || o.Evaluation != nil || o.Tuning != nil {
		peak += logMemory(s)
	}
	if blends {
		peak += blendMemory(r, settings)
	}
	return program + max(s.Memory, peak)*11/10
}

// FromReading is a rougher BuildMemory, for when all that is known is what the rows take while they are read.
// Its ratios are those of a build of 20 million rows, and err on the high side for fewer.
func FromReading(rowBytes int64, o pipeline.Options) int64 {
	if o.Settings.WithDefaults().Ranking == model.BlendRanking {
		return 256<<20 + 8*rowBytes
	}
	return 64<<20 + 5*rowBytes
}

// What a blend adds, in bytes. The amounts are fitted to the peak resident size of builds of 70,000 to
// 20 million rows and of 100 to 90,000 items, so as to cover them all.
const (
	// blendPerNeighbour is for the signals' tables, and for a declared one while the weights are fitted.
	blendPerNeighbour = 16
	// blendPerEntry is for the likes and the sequence that the tables are built from.
	blendPerEntry = 12
	// The fit's examples grow with the histories, until their number and their length reach their bounds.
	examplesPerEntry = 2600
	maxExamples      = 260 << 20
)

func blendMemory(r *matrix.Interactions, settings model.Settings) int64 {
	items, entries, k := int64(r.Items.Len()), int64(r.ByUser.Entries()), int64(model.DefaultK)
	if settings.Mode == matrix.ItemMode {
		k = max(k, int64(settings.K))
	} else {
		k *= 3 // in item mode, the space to build a table of items in is already counted
	}
	return blendPerNeighbour*items*min(k, 3*items) + blendPerEntry*entries + min(examplesPerEntry*entries, maxExamples)
}

// logMemory is the size of a data set's events.Log.
func logMemory(s *dataset.Summary) int64 {
	perEvent := int64(4)
	if s.Columns.Value != "" {
		perEvent += 4
	}
	if s.Rules.Newest > 0 {
		perEvent += 8
	}
	if s.Rules.Kinds != nil {
		perEvent++
	}
	return perEvent * s.Rows
}
