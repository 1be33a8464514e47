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
	return program + max(s.Memory, peak)*11/10
}
