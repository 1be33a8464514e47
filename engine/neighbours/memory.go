package neighbours

import (
	"kindred.dev/kindred/engine/topk"
)

// SweepMemory is the most bytes that the panels and the candidates of a sweep take, with the default measure.
func SweepMemory(rows, columns, entries, k int) int64 {
	return int64(8*rows*topk.BufferSize(min(k, rows)) + panelWorkers(columns, entries)*lineBytes*columns)
}
