#include "textflag.h"

// Go's assembler lacks these instructions on eight int16. Their operands are register numbers, result last.
#define SQRDMULH(m, n, d) WORD $(0x6e60b400 | m<<16 | n<<5 | d) // (n·m + 2¹⁴) >> 15
#define SMAX(m, n, d)     WORD $(0x4e606400 | m<<16 | n<<5 | d)
#define CMGT(m, n, d)     WORD $(0x4e603400 | m<<16 | n<<5 | d) // all ones where n > m

TEXT ·addRunsNEON(SB), NOSPLIT, $0-96
	MOVD  scores_base+0(FP), R0
	MOVD  blocks_base+24(FP), R1
	MOVD  groups_base+48(FP), R2
	MOVD  runs_base+72(FP), R3
	MOVD  runs_len+80(FP), R4
	CBZ   R4, done
	VMOVI $0xff, V9.B16
	VSHL  $8, V9.H8, V9.H8 // the high byte of each int16

run:
	MOVWU.P 4(R3), R5
	MOVWU.P 4(R3), R6
	MOVWU.P 4(R3), R7
	VDUP    R7, V8.H8
	ADD     R5<<5, R1, R8

block:
	MOVHU  (R2)(R5<<1), R9
	ADD    R9<<6, R0, R9
	VLD1.P 32(R8), [V2.H8, V3.H8]
	VLD1   (R9), [V4.H8, V5.H8, V6.H8, V7.H8]
	VSHL   $8, V2.H8, V0.H8
	VSHL   $8, V3.H8, V1.H8
	VAND   V9.B16, V2.B16, V2.B16
	VAND   V9.B16, V3.B16, V3.B16
	SQRDMULH(8, 0, 0); SQRDMULH(8, 1, 1); SQRDMULH(8, 2, 2); SQRDMULH(8, 3, 3)
	VADD   V0.H8, V4.H8, V4.H8
	VADD   V1.H8, V5.H8, V5.H8
	VADD   V2.H8, V6.H8, V6.H8
	VADD   V3.H8, V7.H8, V7.H8
	VST1   [V4.H8, V5.H8, V6.H8, V7.H8], (R9)
	ADD    $1, R5
	CMP    R6, R5
	BLT    block
	SUBS   $1, R4
	BGT    run

done:
	RET

TEXT ·skipGroupsNEON(SB), NOSPLIT, $0-40
	MOVD scores_base+0(FP), R0
	MOVD scores_len+8(FP), R1
	MOVH least+24(FP), R2
	VDUP R2, V4.H8
	MOVD $0, R3

group:
	CMP    R1, R3
	BGE    done
	VLD1.P 64(R0), [V0.H8, V1.H8, V2.H8, V3.H8]
	SMAX(1, 0, 0); SMAX(3, 2, 2); SMAX(2, 0, 0)
	CMGT(4, 0, 0)
	VMOV   V0.D[0], R4
	VMOV   V0.D[1], R5
	ORR    R4, R5
	CBNZ   R5, done
	ADD    $1, R3
	B      group

done:
	MOVD R3, ret+32(FP)
	RET
