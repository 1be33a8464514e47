#include "textflag.h"

// func addRunsAVX2(scores []approxScores, blocks []block, groups []uint16, runs []run)
TEXT ·addRunsAVX2(SB), NOSPLIT, $0-96
	MOVQ scores_base+0(FP), DI
	MOVQ blocks_base+24(FP), R8
	MOVQ groups_base+48(FP), R9
	MOVQ runs_base+72(FP), R10
	MOVQ runs_len+80(FP), R11
	TESTQ R11, R11
	JZ   done
	VPCMPEQW Y3, Y3, Y3
	VPSLLW   $8, Y3, Y3 // the high byte of each word

run:
	MOVL 0(R10), BX
	MOVL 4(R10), CX
	VPBROADCASTW 8(R10), Y2
	MOVQ BX, SI
	SHLQ $5, SI
	ADDQ R8, SI

	// Runs are too short for the processor to foresee, so each fetches the next.
	MOVQ BX, DX
	CMPQ R11, $1
	JEQ  last
	MOVL 12(R10), DX

last:
	PREFETCHT0 (R9)(DX*2)
	SUBQ BX, DX
	SHLQ $5, DX

block:
	PREFETCHT0 (SI)(DX*1)
	MOVWLZX   (R9)(BX*2), AX
	SHLL      $6, AX
	VMOVDQU   (SI), Y1
	VPSLLW    $8, Y1, Y0
	VPAND     Y3, Y1, Y1
	VPMULHRSW Y2, Y0, Y0
	VPMULHRSW Y2, Y1, Y1
	VPADDW    (DI)(AX*1), Y0, Y0
	VPADDW    32(DI)(AX*1), Y1, Y1
	VMOVDQU   Y0, (DI)(AX*1)
	VMOVDQU   Y1, 32(DI)(AX*1)
	ADDQ      $32, SI
	INCQ      BX
	CMPQ      BX, CX
	JLT       block

	ADDQ $12, R10
	DECQ R11
	JNZ  run
	VZEROUPPER

done:
	RET

// func firstAboveAVX2(scores []approxScores, least int16) (group int, mask uint32)
TEXT ·firstAboveAVX2(SB), NOSPLIT, $0-44
	MOVQ    scores_base+0(FP), SI
	MOVQ    scores_len+8(FP), CX
	MOVWLZX least+24(FP), AX
	VMOVD   AX, X2
	VPBROADCASTW X2, Y2
	XORL    AX, AX
	XORL    BX, BX

group:
	CMPQ      BX, CX
	JGE       done
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPCMPGTW  Y2, Y0, Y0
	VPCMPGTW  Y2, Y1, Y1
	VPACKSSWB Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0 // packing interleaves the halves
	VPMOVMSKB Y0, AX
	TESTL     AX, AX
	JNZ       done
	ADDQ      $64, SI
	INCQ      BX
	JMP       group

done:
	VZEROUPPER
	MOVQ BX, group+32(FP)
	MOVL AX, mask+40(FP)
	RET
