package neighbours

import (
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/topk"
)

// Memory estimates the bytes that a build with the default measure holds for the rows
// and the columns of a matrix: the kernel's space and the table.
func Memory(rows, columns, entries, k int) int64 {
	const perRow = 200 // profile, rank, candidates and offsets
	k = min(k, rows)
	threads := panelWorkers(columns, entries)*lineBytes*columns + parallel.Threads()*20*rows
	return int64(rows*(perRow+8*(k+topk.BufferSize(k))) + 8*columns + threads)
}
