package neighbours

import (
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
	"kindred.dev/kindred/engine/topk"
)

// Memory estimates the bytes in use at the peak of a build with the default
// measure: the interactions and their transpose, the kernel's space and the table.
func Memory(r *matrix.Interactions, mode matrix.Mode, k int) int64 {
	rows, columns, entries := r.Items.Len(), r.Users.Len(), r.ByUser.Entries()
	if mode == matrix.UserMode {
		rows, columns = columns, rows
	}
	const (
		perEntry = 8 + 8 + 2 // both matrices, then a weight and the short rows' copies
		perRow   = 200       // profile, rank, candidates and offsets
	)
	k = min(k, rows)
	threads := panelWorkers(columns, entries)*lineBytes*columns + parallel.Threads()*20*rows
	return int64(perEntry*entries + rows*(perRow+8*(k+topk.BufferSize(k))) + 8*columns + threads)
}
