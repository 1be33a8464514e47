#include "go_asm.h"
#include "textflag.h"

// Go's assembler lacks these instructions on four float32. Their operands are register numbers, result last.
#define FMUL4(m, n, d)  WORD $(0x6e20dc00 | m<<16 | n<<5 | d)
#define FADD4(m, n, d)  WORD $(0x4e20d400 | m<<16 | n<<5 | d)
#define FCMGE4(m, n, d) WORD $(0x6e20e400 | m<<16 | n<<5 | d) // all ones where n ≥ m

// The places of a row's fields.
#define INDEX  weightedRow_Row
#define LENGTH (weightedRow_Row+8)
#define VALUES (weightedRow_Row+24)

TEXT ·addRowsNEON(SB), NOSPLIT, $0-48
	MOVD sums_base+0(FP), R0
	MOVD rows_base+24(FP), R1
	MOVD rows_len+32(FP), R2
	CBZ  R2, done

row:
	MOVD  INDEX(R1), R3
	MOVD  LENGTH(R1), R4
	MOVD  VALUES(R1), R5
	FMOVS weightedRow_weight(R1), F0

	// Rows are too short for the processor to foresee, so each fetches the one after the next.
	ADD  $(2*weightedRow__size), R1, R7
	CMP  $2, R2
	CSEL LE, R1, R7, R7
	MOVD INDEX(R7), R6
	MOVD VALUES(R7), R7

sixteen:
	PRFM (R6), PLDL1KEEP
	PRFM (R7), PLDL1KEEP
	CBZ  R4, next
	ADD  $64, R6
	ADD  $64, R7

entry:
	MOVWU.P 4(R3), R8
	FMOVS.P 4(R5), F1
	FMOVS   (R0)(R8<<2), F2
	FMULS   F0, F1
	FADDS   F1, F2
	FMOVS   F2, (R0)(R8<<2)
	SUB     $1, R4
	TST     $15, R4
	BNE     entry
	B       sixteen

next:
	ADD  $weightedRow__size, R1
	SUBS $1, R2
	BNE  row

done:
	RET

// FOUR adds to V3 the bit in V7 of each of four items that reaches V5, and moves past them.
#define FOUR \
	VLD1.P 16(R2), [V0.S4]; \
	VLD1.P 16(R3), [V1.S4]; \
	VLD1.P 16(R4), [V2.S4]; \
	FMUL4(1, 0, 0); FMUL4(4, 2, 2); FADD4(2, 0, 0); FCMGE4(5, 0, 0); \
	VAND   V7.B16, V0.B16, V0.B16; \
	VORR   V0.B16, V3.B16, V3.B16; \
	VSHL   $4, V7.S4, V7.S4

// HALF sets a register to the bits of 32 items.
#define HALF(R) \
	VEOR  V3.B16, V3.B16, V3.B16; \
	VMOV  V6.B16, V7.B16; \
	FOUR; FOUR; FOUR; FOUR; FOUR; FOUR; FOUR; FOUR; \
	VADDV V3.S4, V3; \
	VMOV  V3.S[0], R

TEXT ·firstReachingNEON(SB), NOSPLIT, $0-120
	MOVD  open_base+0(FP), R0
	MOVD  open_len+8(FP), R1
	MOVD  sums_base+24(FP), R2
	MOVD  multipliers_base+48(FP), R3
	MOVD  bases_base+72(FP), R4
	FMOVS baseScale+96(FP), F4
	FMOVS least+100(FP), F5
	VDUP  V4.S[0], V4.S4
	VDUP  V5.S[0], V5.S4
	VMOVQ $0x0000000200000001, $0x0000000800000004, V6
	MOVD  $0, R5
	MOVD  $0, R6

word:
	CMP  R1, R5
	BGE  done
	HALF(R6)
	HALF(R7)
	ORR  R7<<32, R6
	MOVD (R0)(R5<<3), R7
	ANDS R7, R6
	BNE  done
	ADD  $1, R5
	B    word

done:
	MOVD R5, word+104(FP)
	MOVD R6, mask+112(FP)
	RET
