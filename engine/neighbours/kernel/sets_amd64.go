package kernel

import "golang.org/x/sys/cpu"

func vectorSets() []*Set {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasFMA {
		return nil
	}
	avx2 := Set{
		Name: "avx2", byteCounts: byteCountsAVX2, byteProducts: byteProductsAVX2,
		FloatProducts: floatProductsAVX2, FloatNorms: floatNormsAVX2, FloatTotals: floatTotalsAVX2, FloatCounts: floatCountsAVX2,
		Filter: filterAVX2, Above: aboveAVX2,
	}
	if !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL {
		return []*Set{&avx2}
	}
	avx512 := Set{
		Name: "avx512", byteCounts: byteCountsAVX512, byteProducts: byteProductsAVX512,
		FloatProducts: floatProductsAVX512, FloatNorms: floatNormsAVX512, FloatTotals: floatTotalsAVX512, FloatCounts: floatCountsAVX512,
		Filter: filterAVX512, Above: aboveAVX512,
	}
	return []*Set{&avx2, &avx512}
}
