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
		Filter: filterAVX2, Above: aboveAVX2, AddTerms: addTermsAVX2,
	}
	if !x.HasAVX512F || !x.HasAVX512DQ {
		return []*Set{&avx2}
	}
	// The other loops wait for memory, and wider vectors make no table quicker.
	avx512 := avx2
	avx512.Name, avx512.FloatNorms, avx512.FloatTotals = "avx512", floatNormsAVX512, floatTotalsAVX512
	return []*Set{&avx2, &avx512}
}
