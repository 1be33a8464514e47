package weights

import (
	"math"

	"kindred.dev/kindred/engine/matrix"
)

//go:generate go run ./asm -out kernel_amd64.s -stubs kernel_stubs_amd64.go -pkg weights

// The two inner loops have a vector form and a portable one. Both round
// alike and sum in the same order, and so give the same bits.

const (
	// A tile of the Cholesky factor fills twelve of AVX2's sixteen registers.
	tileHeight = 4
	tileWidth  = 12
	// A panel holds the values of a few items for a run of users, in 2 MiB.
	panelWidth = 32
	panelUsers = 16384
)

type (
	tile     = [tileHeight * tileWidth]float64
	panelRow = [panelWidth]float64
	panel    = [panelUsers][panelWidth]float32
)

// subtractProductsPortable takes left[p][i]·right[p][j] from t[i][j], for each p
// below depth. The rows of all three are tileWidth apart.
func subtractProductsPortable(t *tile, left, right []float64, depth int) {
	for i := range tileHeight {
		for j := 0; j < tileWidth; j += 4 {
			sums := t[i*tileWidth+j:][:4]
			a, b, c, d := sums[0], sums[1], sums[2], sums[3]
			for p := range depth {
				factor, row := -left[p*tileWidth+i], right[p*tileWidth+j:][:4]
				a, b = math.FMA(factor, row[0], a), math.FMA(factor, row[1], b)
				c, d = math.FMA(factor, row[2], c), math.FMA(factor, row[3], d)
			}
			sums[0], sums[1], sums[2], sums[3] = a, b, c, d
		}
	}
}

// addPanelRowsPortable adds to sums the rows of p that row names, each times
// its value. Indices wrap round at panelUsers.
func addPanelRowsPortable(sums *panelRow, p *panel, row matrix.Row) {
	for e, i := range row.Index {
		factor, terms := float64(row.Values[e]), &p[uint32(i)%panelUsers]
		for j := range sums {
			sums[j] += factor * float64(terms[j]) // exact, so fused or not
		}
	}
}
