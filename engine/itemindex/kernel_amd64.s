#include "textflag.h"

// ADD_RUNS calls BLOCK to add the block at SI, times the vector factors, to the scores at (DI)(AX*1).
// Runs are too short for the processor to foresee, so each fetches the fourth after it, which is DX bytes away.
#define ADD_RUNS(factors, BLOCK) \
	MOVQ         scores_base+0(FP), DI; \
	MOVQ         blocks_base+24(FP), R8; \
	MOVQ         groups_base+48(FP), R9; \
	MOVQ         runs_base+72(FP), R10; \
	MOVQ         runs_len+80(FP), R11; \
	TESTQ        R11, R11; \
	JZ           done; \
run: \
	MOVL         0(R10), BX; \
	MOVL         4(R10), CX; \
	VPBROADCASTW 8(R10), factors; \
	MOVQ         BX, SI; \
	SHLQ         $5, SI; \
	ADDQ         R8, SI; \
	MOVQ         BX, DX; \
	CMPQ         R11, $4; \
	JLE          last; \
	MOVL         48(R10), DX; \
last: \
	PREFETCHT0   (R9)(DX*2); \
	SUBQ         BX, DX; \
	SHLQ         $5, DX; \
block: \
	PREFETCHT0   (SI)(DX*1); \
	MOVWLZX      (R9)(BX*2), AX; \
	SHLL         $6, AX; \
	BLOCK; \
	ADDQ         $32, SI; \
	INCQ         BX; \
	CMPQ         BX, CX; \
	JLT          block; \
	ADDQ         $12, R10; \
	DECQ         R11; \
	JNZ          run; \
done: \
	VZEROUPPER; \
	RET

#define BLOCK_AVX2 \
	VMOVDQU   (SI), Y1; \
	VPSLLW    $8, Y1, Y0; \
	VPAND     Y3, Y1, Y1; \
	VPMULHRSW Y2, Y0, Y0; \
	VPMULHRSW Y2, Y1, Y1; \
	VPADDW    (DI)(AX*1), Y0, Y0; \
	VPADDW    32(DI)(AX*1), Y1, Y1; \
	VMOVDQU   Y0, (DI)(AX*1); \
	VMOVDQU   Y1, 32(DI)(AX*1)

// func addRunsAVX2(scores []approxScores, blocks []block, groups []uint16, runs []run)
TEXT ·addRunsAVX2(SB), NOSPLIT, $0-96
	VPCMPEQW Y3, Y3, Y3
	VPSLLW   $8, Y3, Y3 // the high byte of each word
	ADD_RUNS(Y2, BLOCK_AVX2)

#define BLOCK_AVX512 \
	VBROADCASTI64X4 (SI), Z0; \
	VPSLLW          $8, Z0, K1, Z0; \
	VPANDD          Z3, Z0, Z0; \
	VPMULHRSW       Z2, Z0, Z0; \
	VPADDW          (DI)(AX*1), Z0, Z0; \
	VMOVDQU64       Z0, (DI)(AX*1)

// func addRunsAVX512(scores []approxScores, blocks []block, groups []uint16, runs []run)
TEXT ·addRunsAVX512(SB), NOSPLIT, $0-96
	MOVL         $0xff00, AX
	VPBROADCASTW AX, Z3
	MOVL         $0xffff, AX
	KMOVD        AX, K1 // the first 16 words
	ADD_RUNS(Z2, BLOCK_AVX512)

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
