#include "go_asm.h"
#include "textflag.h"

// The places of a row's fields.
#define INDEX  weightedRow_Row
#define LENGTH (weightedRow_Row+8)
#define VALUES (weightedRow_Row+24)

// ENTRY adds the entry at an offset from BX. Gathers and scatters are slower than this.
#define ENTRY(offset) \
	MOVL   offset(SI)(BX*4), AX; \
	VMULSS offset(DX)(BX*4), X0, X1; \
	VADDSS (DI)(AX*4), X1, X1; \
	VMOVSS X1, (DI)(AX*4)

TEXT ·addRowsAVX2(SB), NOSPLIT, $0-48
	MOVQ  sums_base+0(FP), DI
	MOVQ  rows_base+24(FP), R8
	MOVQ  rows_len+32(FP), R9
	TESTQ R9, R9
	JZ    done

row:
	MOVQ   INDEX(R8), SI
	MOVQ   LENGTH(R8), CX
	MOVQ   VALUES(R8), DX
	VMOVSS weightedRow_weight(R8), X0

	// Rows are too short for the processor to foresee, so each fetches the one after the next.
	LEAQ    (2*weightedRow__size)(R8), R11
	CMPQ    R9, $2
	CMOVQLE R8, R11
	MOVQ    INDEX(R11), R10
	MOVQ    VALUES(R11), R11
	XORL    BX, BX
	LEAQ    -8(CX), R12

eight:
	PREFETCHT0 (R10)(BX*4)
	PREFETCHT0 (R11)(BX*4)
	CMPQ       BX, R12
	JGT        one
	ENTRY(0); ENTRY(4); ENTRY(8); ENTRY(12); ENTRY(16); ENTRY(20); ENTRY(24); ENTRY(28)
	ADDQ       $8, BX
	JMP        eight

one:
	CMPQ BX, CX
	JGE  next
	ENTRY(0)
	INCQ BX
	JMP  one

next:
	ADDQ $weightedRow__size, R8
	DECQ R9
	JNZ  row

done:
	RET

// EIGHT sets a vector to all ones for each of eight items that reaches Y5.
#define EIGHT(offset, Y) \
	VMOVUPS offset(SI), Y; \
	VMULPS  offset(DX), Y, Y; \
	VMULPS  offset(DI), Y4, Y6; \
	VADDPS  Y6, Y, Y; \
	VCMPPS  $13, Y5, Y, Y

// HALF sets a register to the bits of 32 items, and moves past them.
#define HALF(R) \
	EIGHT(0, Y0); EIGHT(32, Y1); EIGHT(64, Y2); EIGHT(96, Y3); \
	VPACKSSDW Y1, Y0, Y0; \
	VPACKSSDW Y3, Y2, Y2; \
	VPACKSSWB Y2, Y0, Y0; \
	VPERMD    Y0, Y7, Y0; \
	VPMOVMSKB Y0, R; \
	ADDQ      $128, SI; \
	ADDQ      $128, DX; \
	ADDQ      $128, DI

TEXT ·firstReachingAVX2(SB), NOSPLIT, $0-120
	MOVQ         open_base+0(FP), R8
	MOVQ         open_len+8(FP), CX
	MOVQ         sums_base+24(FP), SI
	MOVQ         multipliers_base+48(FP), DX
	MOVQ         bases_base+72(FP), DI
	VBROADCASTSS baseScale+96(FP), Y4
	VBROADCASTSS least+100(FP), Y5
	MOVQ         $0x0703060205010400, AX // the order that undoes the interleaving of packs
	VMOVQ        AX, X7
	VPMOVZXBD    X7, Y7
	XORL         AX, AX
	XORL         BX, BX

word:
	CMPQ BX, CX
	JGE  done
	HALF(AX)
	HALF(R9)
	SHLQ $32, R9
	ORQ  R9, AX
	ANDQ (R8)(BX*8), AX
	JNZ  done
	INCQ BX
	JMP  word

done:
	VZEROUPPER
	MOVQ BX, word+104(FP)
	MOVQ AX, mask+112(FP)
	RET
