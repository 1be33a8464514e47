// Asm writes the AVX2 kernels of package weights.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These are as in package weights.
const (
	lanes      = 4
	tileHeight = 4
	tileWidth  = 12
	panelWidth = 32
	panelUsers = 16384
)

func main() {
	build.ConstraintExpr("!purego")
	subtractProducts()
	addPanelRows()
	build.Generate()
}

func vector(base reg.Register, i int) operand.Mem {
	return operand.Mem{Base: base, Disp: 8 * lanes * i}
}

func load(base reg.Register, n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = build.YMM()
		build.VMOVUPD(vector(base, i), vectors[i])
	}
	return vectors
}

// accumulate runs step count times, with the n vectors at base held in registers.
func accumulate(base reg.Register, n int, count reg.Register, step func(sums []reg.VecVirtual)) {
	sums := load(base, n)
	build.Label("loop")
	step(sums)
	build.DECQ(count)
	build.JNZ(operand.LabelRef("loop"))
	for i, sum := range sums {
		build.VMOVUPD(sum, vector(base, i))
	}
	build.VZEROUPPER()
	build.RET()
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func subtractProducts() {
	build.TEXT("subtractProductsVector", build.NOSPLIT, "func(tile, left, right *float64, depth int)")
	build.Pragma("noescape")
	tile, left, right, depth := argument("tile"), argument("left"), argument("right"), argument("depth")
	const across = tileWidth / lanes
	accumulate(tile, tileHeight*across, depth, func(sums []reg.VecVirtual) {
		row := load(right, across)
		for i := range tileHeight {
			factor := build.YMM()
			build.VBROADCASTSD(operand.Mem{Base: left, Disp: 8 * i}, factor)
			for j := range across {
				build.VFNMADD231PD(row[j], factor, sums[i*across+j])
			}
		}
		build.ADDQ(operand.U8(8*tileWidth), left)
		build.ADDQ(operand.U8(8*tileWidth), right)
	})
}

func addPanelRows() {
	build.TEXT("addPanelRowsVector", build.NOSPLIT, "func(sums *float64, panel *float32, index *int32, values *float32, n int)")
	build.Pragma("noescape")
	out, panel, index, values, n := argument("sums"), argument("panel"), argument("index"), argument("values"), argument("n")
	accumulate(out, panelWidth/lanes, n, func(sums []reg.VecVirtual) {
		row, narrow, factor := build.GP64(), build.XMM(), build.YMM()
		build.MOVL(operand.Mem{Base: index}, row.As32())
		build.ANDQ(operand.U32(panelUsers-1), row)
		build.IMUL3Q(operand.U32(4*panelWidth), row, row)
		build.ADDQ(panel, row)
		build.VBROADCASTSS(operand.Mem{Base: values}, narrow)
		build.VCVTPS2PD(narrow, factor)
		for i, sum := range sums {
			terms := build.YMM()
			build.VCVTPS2PD(operand.Mem{Base: row, Disp: 4 * lanes * i}, terms)
			build.VFMADD231PD(terms, factor, sum)
		}
		build.ADDQ(operand.U8(4), index)
		build.ADDQ(operand.U8(4), values)
	})
}
