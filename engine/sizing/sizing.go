// Package sizing estimates the memory that a model needs.
package sizing

import (
	"kindred.dev/kindred/engine/dataset"
	"kindred.dev/kindred/engine/matrix"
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
	return program + max(s.Memory, peak)*11/10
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
