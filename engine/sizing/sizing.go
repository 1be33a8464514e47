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
func BuildMemory(r *matrix.Interactions, s *dataset.Summary, o pipeline.Options) int64 {
	const program = 32 << 20
	settings := o.Settings.WithDefaults()
	peak := neighbours.Memory(r, settings.Mode, settings.K)
	if o.Evaluation != nil || o.Tuning != nil {
		peak += logMemory(s)
	}
	if settings.Ranking == model.BlendRanking {
		peak += blendMemory(r)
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

// blendMemory is what the blend adds: a table for each signal, the earlier data that its weights are fitted
// on, and a bounded number of examples. The amounts are fitted to the peaks of builds, from 0.1 to 20 million rows.
func blendMemory(r *matrix.Interactions) int64 {
	const fixed, perItem, perEntry, perExampleEntry, maxExampleEntries = 24 << 20, 3000, 24, 190, 1_000_000
	entries := int64(r.ByUser.Entries())
	return fixed + perItem*int64(r.Items.Len()) + perEntry*entries + perExampleEntry*min(entries, maxExampleEntries)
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
