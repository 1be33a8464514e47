//go:build !purego

package weights

//go:noescape
func subtractProductsVector(tile, left, right *float64, depth int)

//go:noescape
func addPanelRowsVector(sums *float64, panel *float32, index *int32, values *float32, n int)
