//go:build (amd64 || arm64) && !purego

package weights

import (
	"runtime"

	"golang.org/x/sys/cpu"

	"kindred.dev/kindred/engine/matrix"
)

// The vector forms are in AVX2, or in NEON, which every arm64 processor has.
var vectorised = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasFMA

func subtractProducts(t *tile, left, right []float64, depth int) {
	if !vectorised || depth == 0 {
		subtractProductsPortable(t, left, right, depth)
		return
	}
	_, _ = left[(depth-1)*tileWidth+tileHeight-1], right[depth*tileWidth-1]
	subtractProductsVector(&t[0], &left[0], &right[0], depth)
}

func addPanelRows(sums *panelRow, p *panel, row matrix.Row) {
	n := row.Len()
	if !vectorised || n == 0 {
		addPanelRowsPortable(sums, p, row)
		return
	}
	addPanelRowsVector(&sums[0], &p[0][0], &row.Index[0], &row.Values[:n][0], n)
}
