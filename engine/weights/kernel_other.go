//go:build (!amd64 && !arm64) || purego

package weights

var (
	subtractProducts = subtractProductsPortable
	addPanelRows     = addPanelRowsPortable
)
