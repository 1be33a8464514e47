//go:build !purego

#include "textflag.h"

// Go's assembler lacks these, which widen the low or the high two float32 of register n.
#define FCVTL(n, d)  WORD $(0x0e617800 | n<<5 | d)
#define FCVTL2(n, d) WORD $(0x4e617800 | n<<5 | d)

// LOAD and SAVE move four vectors of sums from R0 and to R5.
#define LOAD(a, b, c, d) VLD1.P 64(R0), [a.D2, b.D2, c.D2, d.D2]
#define SAVE(a, b, c, d) VST1.P [a.D2, b.D2, c.D2, d.D2], 64(R5)

#define SUMS16(DO) DO(V0, V1, V2, V3); DO(V4, V5, V6, V7); DO(V8, V9, V10, V11); DO(V12, V13, V14, V15)
#define SUMS24(DO) SUMS16(DO); DO(V16, V17, V18, V19); DO(V20, V21, V22, V23)

// TILE_ROW takes the next factor at R1, times V24 to V29, from a row of the tile.
#define TILE_ROW(a, b, c, d, e, f) \
	VLD1R.P 8(R1), [V30.D2]; \
	VFMLS V24.D2, V30.D2, a.D2; VFMLS V25.D2, V30.D2, b.D2; VFMLS V26.D2, V30.D2, c.D2; \
	VFMLS V27.D2, V30.D2, d.D2; VFMLS V28.D2, V30.D2, e.D2; VFMLS V29.D2, V30.D2, f.D2

TEXT ·subtractProductsVector(SB), NOSPLIT, $0-32
	MOVD tile+0(FP), R0
	MOVD left+8(FP), R1
	MOVD right+16(FP), R2
	MOVD depth+24(FP), R3
	MOVD R0, R5
	SUMS24(LOAD)

loop:
	VLD1.P 48(R2), [V24.D2, V25.D2, V26.D2]
	VLD1.P 48(R2), [V27.D2, V28.D2, V29.D2]
	TILE_ROW(V0, V1, V2, V3, V4, V5)
	TILE_ROW(V6, V7, V8, V9, V10, V11)
	TILE_ROW(V12, V13, V14, V15, V16, V17)
	TILE_ROW(V18, V19, V20, V21, V22, V23)
	ADD    $64, R1 // the rest of left's row of tileWidth
	SUBS   $1, R3
	BGT    loop
	SUMS24(SAVE)
	RET

// ADD_TERMS adds the next four values at R6, times V30, to two vectors of sums.
#define ADD_TERMS(a, b) \
	VLD1.P 16(R6), [V16.S4]; FCVTL(16, 17); FCVTL2(16, 18); \
	VFMLA V17.D2, V30.D2, a.D2; VFMLA V18.D2, V30.D2, b.D2

#define ADD_EIGHT(a, b, c, d) ADD_TERMS(a, b); ADD_TERMS(c, d)

TEXT ·addPanelRowsVector(SB), NOSPLIT, $0-40
	MOVD sums+0(FP), R0
	MOVD panel+8(FP), R1
	MOVD index+16(FP), R2
	MOVD values+24(FP), R3
	MOVD n+32(FP), R4
	MOVD R0, R5
	SUMS16(LOAD)

loop:
	MOVWU.P 4(R2), R6
	AND     $16383, R6    // modulo panelUsers
	ADD     R6<<7, R1, R6 // a row has panelWidth float32
	VLD1R.P 4(R3), [V30.S2]
	FCVTL(30, 30)
	SUMS16(ADD_EIGHT)
	SUBS    $1, R4
	BGT     loop
	SUMS16(SAVE)
	RET
