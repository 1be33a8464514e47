// The NEON forms of the loops. Avo, which writes those for amd64, has no arm64.

#include "textflag.h"

// Go's assembler lacks these instructions. Their operands are register numbers, result last.
#define FCVTL(n, d)     WORD $(0x0e617800 | n<<5 | d)         // the low two float32 to float64
#define FCVTL2(n, d)    WORD $(0x4e617800 | n<<5 | d)         // the high two
#define UCVTF(n, d)     WORD $(0x6e61d800 | n<<5 | d)         // uint64 to float64
#define FADD2(m, n, d)  WORD $(0x4e60d400 | m<<16 | n<<5 | d)
#define FMUL2(m, n, d)  WORD $(0x6e60dc00 | m<<16 | n<<5 | d)
#define FMIN2(m, n, d)  WORD $(0x4ee0f400 | m<<16 | n<<5 | d)
#define FCMGT2(m, n, d) WORD $(0x6ee0e400 | m<<16 | n<<5 | d) // all ones where n > m
#define UMLAL(m, n, d)  WORD $(0x2e208000 | m<<16 | n<<5 | d) // add the low bytes' products to uint16s
#define UMLAL2(m, n, d) WORD $(0x6e208000 | m<<16 | n<<5 | d) // the high bytes'

#define ZERO4(a, b, c, d) \
	VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16

#define ONES(v) \
	MOVD $0x3ff0000000000000, R5; VDUP R5, v.D2

// A loop over a row has the panel in R0, the index in R1, its length in R2 and the weights in R3.
#define OPEN_ROW \
	MOVD panel_base+0(FP), R0; MOVD index_base+24(FP), R1; MOVD index_len+32(FP), R2; MOVD weights_base+48(FP), R3

// KEEP_IF_ADD makes V31 a mask for earlier results, which is all ones if add, in R4, is set.
#define KEEP_IF_ADD \
	NEG R4, R4; VDUP R4, V31.D2

// NEXT_LINE points R5 at the next entry's line, and prefetches one further on, or leaves the loop.
#define NEXT_LINE(done) \
	SUBS $1, R2; BLT done; \
	CMP $24, R2; BLT 4(PC); MOVWU 96(R1), R5; ADD R5<<6, R0, R5; PRFM (R5), PLDL1KEEP; \
	MOVWU.P 4(R1), R5; ADD R5<<6, R0, R5

// STORE32 and STORE16 write a vector of whole numbers, times V30, to the next lanes at R6.
#define STORE32(v) \
	VUXTL v.S2, V26.D2; VUXTL2 v.S4, V27.D2; UCVTF(26, 26); UCVTF(27, 27); \
	VLD1 (R6), [V28.D2, V29.D2]; VAND V31.B16, V28.B16, V28.B16; VAND V31.B16, V29.B16, V29.B16; \
	VFMLA V30.D2, V26.D2, V28.D2; VFMLA V30.D2, V27.D2, V29.D2; \
	VST1.P [V28.D2, V29.D2], 32(R6)

#define STORE16(v) \
	VUXTL v.H4, V25.S4; STORE32(V25); VUXTL2 v.H8, V25.S4; STORE32(V25)

#define STORE8(v) \
	VUXTL v.B8, V24.H8; STORE16(V24); VUXTL2 v.B16, V24.H8; STORE16(V24)

// COUNT adds 1 to each element of V0 to V3 whose place in the line is not zero.
#define COUNT(T) \
	VLD1 (R5), [V4.T, V5.T, V6.T, V7.T]; \
	VCMTST V4.T, V4.T, V4.T; VCMTST V5.T, V5.T, V5.T; VCMTST V6.T, V6.T, V6.T; VCMTST V7.T, V7.T, V7.T; \
	VSUB V4.T, V0.T, V0.T; VSUB V5.T, V1.T, V1.T; VSUB V6.T, V2.T, V2.T; VSUB V7.T, V3.T, V3.T

#define COUNTS(T, STORE) \
	MOVD panel_base+0(FP), R0; MOVD index_base+24(FP), R1; MOVD index_len+32(FP), R2; \
	MOVBU add+48(FP), R4; MOVD n+56(FP), R6; \
	KEEP_IF_ADD; ONES(V30); ZERO4(V0, V1, V2, V3); \
entry: \
	NEXT_LINE(done); COUNT(T); B entry; \
done: \
	STORE(V0); STORE(V1); STORE(V2); STORE(V3); \
	RET

TEXT ·byteCountsNEON(SB), NOSPLIT, $0-64
	COUNTS(B16, STORE8)

TEXT ·floatCountsNEON(SB), NOSPLIT, $0-64
	COUNTS(S4, STORE32)

TEXT ·byteProductsNEON(SB), NOSPLIT, $0-96
	OPEN_ROW
	MOVD  scale+72(FP), R5
	VDUP  R5, V30.D2
	MOVBU add+80(FP), R4
	MOVD  ab+88(FP), R6
	KEEP_IF_ADD
	ZERO4(V0, V1, V2, V3)
	ZERO4(V4, V5, V6, V7)

entry:
	NEXT_LINE(done)
	VLD1    (R5), [V8.B16, V9.B16, V10.B16, V11.B16]
	VLD1R.P 1(R3), [V12.B16]
	UMLAL(12, 8, 0); UMLAL2(12, 8, 1); UMLAL(12, 9, 2); UMLAL2(12, 9, 3)
	UMLAL(12, 10, 4); UMLAL2(12, 10, 5); UMLAL(12, 11, 6); UMLAL2(12, 11, 7)
	B       entry

done:
	STORE16(V0); STORE16(V1); STORE16(V2); STORE16(V3)
	STORE16(V4); STORE16(V5); STORE16(V6); STORE16(V7)
	RET

// The float loops hold up to three sums, in V0 to V7, V8 to V15 and V16 to V23.
#define LOAD4(r, a, b, c, d) \
	VLD1.P 64(r), [a.D2, b.D2, c.D2, d.D2]; \
	VAND V31.B16, a.B16, a.B16; VAND V31.B16, b.B16, b.B16; VAND V31.B16, c.B16, c.B16; VAND V31.B16, d.B16, d.B16

#define LOAD(r, a, b, c, d, e, f, g, h) \
	LOAD4(r, a, b, c, d); LOAD4(r, e, f, g, h); SUB $128, r

#define SAVE(r, a, b, c, d, e, f, g, h) \
	VST1.P [a.D2, b.D2, c.D2, d.D2], 64(r); VST1 [e.D2, f.D2, g.D2, h.D2], (r)

#define FIRST(DO)  DO(R6, V0, V1, V2, V3, V4, V5, V6, V7)
#define SECOND(DO) DO(R7, V8, V9, V10, V11, V12, V13, V14, V15)
#define THIRD(DO)  DO(R8, V16, V17, V18, V19, V20, V21, V22, V23)

// EACH_ENTRY runs STEP on the sums of each two lanes, with their values in V28 and the weight in V29.
#define EACH_ENTRY(STEP) \
entry: \
	NEXT_LINE(done); \
	VLD1 (R5), [V24.S4, V25.S4, V26.S4, V27.S4]; VLD1R.P 4(R3), [V29.S2]; FCVTL(29, 29); \
	FCVTL(24, 28); STEP(V0, V8, V16); FCVTL2(24, 28); STEP(V1, V9, V17); \
	FCVTL(25, 28); STEP(V2, V10, V18); FCVTL2(25, 28); STEP(V3, V11, V19); \
	FCVTL(26, 28); STEP(V4, V12, V20); FCVTL2(26, 28); STEP(V5, V13, V21); \
	FCVTL(27, 28); STEP(V6, V14, V22); FCVTL2(27, 28); STEP(V7, V15, V23); \
	B entry; \
done:

// ADD_WEIGHT adds the weight times a factor to a sum, in the lanes that have an entry.
#define ADD_WEIGHT(factor, sum) \
	VCMTST V28.D2, V28.D2, V28.D2; VAND V29.B16, V28.B16, V28.B16; VFMLA factor.D2, V28.D2, sum.D2

#define PRODUCTS(ab, y, z) VFMLA V29.D2, V28.D2, ab.D2
#define NORMS(ab, aa, bb)  VFMLA V29.D2, V28.D2, ab.D2; VFMLA V28.D2, V28.D2, bb.D2; ADD_WEIGHT(V29, aa)
#define TOTALS(a, b, z)    VFMLA V30.D2, V28.D2, b.D2; ADD_WEIGHT(V30, a)

TEXT ·floatProductsNEON(SB), NOSPLIT, $0-88
	OPEN_ROW
	MOVBU add+72(FP), R4
	MOVD  ab+80(FP), R6
	KEEP_IF_ADD
	FIRST(LOAD)
	EACH_ENTRY(PRODUCTS)
	FIRST(SAVE)
	RET

TEXT ·floatNormsNEON(SB), NOSPLIT, $0-104
	OPEN_ROW
	MOVBU add+72(FP), R4
	MOVD  ab+80(FP), R6
	MOVD  aa+88(FP), R7
	MOVD  bb+96(FP), R8
	KEEP_IF_ADD
	FIRST(LOAD); SECOND(LOAD); THIRD(LOAD)
	EACH_ENTRY(NORMS)
	FIRST(SAVE); SECOND(SAVE); THIRD(SAVE)
	RET

TEXT ·floatTotalsNEON(SB), NOSPLIT, $0-96
	OPEN_ROW
	MOVBU add+72(FP), R4
	MOVD  a+80(FP), R6
	MOVD  b+88(FP), R7
	KEEP_IF_ADD
	ONES(V30)
	FIRST(LOAD); SECOND(LOAD)
	EACH_ENTRY(TOTALS)
	FIRST(SAVE); SECOND(SAVE)
	RET

// The two filters take lanes in pairs, from the last. SHIFT_IN moves the result
// of a comparison in V1 into the bits of V0, and MASK interleaves its halves in R5.
#define SHIFT_IN VSHL $2, V0.D2, V0.D2; VSUB V1.D2, V0.D2, V0.D2
#define MASK     VMOV V0.D[0], R5; VMOV V0.D[1], R6; ORR R6<<1, R5, R5

TEXT ·filterNEON(SB), NOSPLIT, $0-56
	MOVD  prefilter+0(FP), R0
	MOVD  t+8(FP), R1
	MOVD  lanes+16(FP), R2
	ADD   $1536, R0, R5
	VLD3R (R5), [V16.D2, V17.D2, V18.D2] // P, Q and R
	MOVD  size+24(FP), R5
	VDUP  R5, V19.D2
	MOVD  threshold+32(FP), R5
	VDUP  R5, V20.D2
	MOVD  scale+40(FP), R5
	VDUP  R5, V21.D2
	ADD   R2<<3, R0
	ADD   R2<<3, R1
	VMOVI $0, V0.B16

pair:
	FMOVQ.W -16(R1), F2
	FMOVQ.W -16(R0), F3 // Size
	FMOVQ   512(R0), F4 // Threshold
	FMOVQ   1024(R0), F5 // Scale
	FADD2(19, 3, 3)
	FMUL2(21, 4, 4)
	FMUL2(20, 5, 5)
	FMIN2(5, 4, 4)
	FMUL2(16, 3, 1)
	VFMLA   V17.D2, V2.D2, V1.D2
	VFMLA   V18.D2, V2.D2, V3.D2
	FMUL2(3, 4, 4)
	FCMGT2(4, 1, 1)
	SHIFT_IN
	SUBS    $2, R2
	BGT     pair
	MASK
	MOVD    R5, ret+48(FP)
	RET

TEXT ·aboveNEON(SB), NOSPLIT, $0-80
	MOVD sums_base+0(FP), R0
	MOVD factors_base+24(FP), R1
	MOVD threshold+48(FP), R5
	VDUP R5, V16.D2
	MOVD masks_base+56(FP), R2
	MOVD masks_len+64(FP), R3
	CBZ  R3, done

mask:
	MOVD $496, R4 // 32 shifts leave nothing of the last mask in V0

pair:
	ADD  R4, R0, R5
	ADD  R4, R1, R6
	VLD1 (R5), [V1.D2]
	VLD1 (R6), [V2.D2]
	FMUL2(2, 1, 1)
	FCMGT2(16, 1, 1)
	SHIFT_IN
	SUBS $16, R4
	BGE  pair
	MASK
	MOVD.P R5, 8(R2)
	ADD  $512, R0
	ADD  $512, R1
	SUBS $1, R3
	BGT  mask

done:
	RET

TEXT ·addTermsNEON(SB), NOSPLIT, $0-56
	MOVD cells_base+0(FP), R0
	MOVD entries_base+24(FP), R1
	MOVD entries_len+32(FP), R2
	MOVD terms+48(FP), R3
	CBZ  R2, done
	MOVD $0x3f80000000000000, R7 // a float32 of 1, beside the value

entry:
	MOVWU.P 4(R1), R4
	AND     $31, R4, R5
	MOVD    (R3)(R5<<3), R5
	LSR     $32, R5, R6
	ADD     R4>>5, R6, R6
	ADD     R6<<4, R0, R6
	BFXIL   $0, R5, $32, R7
	FMOVD   R7, F0
	FCVTL(0, 0)
	FMOVQ   (R6), F1
	FADD2(0, 1, 1)
	FMOVQ   F1, (R6)
	SUBS    $1, R2
	BGT     entry

done:
	RET

TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD first+0(FP), R0
	MOVD bytes+8(FP), R1
	PRFM (R0), PLDL1KEEP
	SUB  $1, R0

line:
	ADD  R1, R0, R2
	PRFM (R2), PLDL1KEEP
	SUBS $64, R1
	BGT  line
	RET
