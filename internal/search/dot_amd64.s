#include "textflag.h"

// func dotAVX2(a, b, next string) int32
TEXT ·dotAVX2(SB), NOSPLIT, $0-52
	MOVQ  a_base+0(FP), SI
	MOVQ  a_len+8(FP), CX
	MOVQ  b_base+16(FP), DI
	MOVQ  next_base+32(FP), DX
	XORQ  AX, AX
	VPXOR Y0, Y0, Y0

block:
	PREFETCHT0 (DX)(AX*1) // never faults, whatever the address
	VPMOVSXBW  (SI)(AX*1), Y1
	VPMOVSXBW  (DI)(AX*1), Y2
	VPMOVSXBW  16(SI)(AX*1), Y3
	VPMOVSXBW  16(DI)(AX*1), Y4
	VPMADDWD   Y1, Y2, Y1
	VPMADDWD   Y3, Y4, Y3
	VPADDD     Y1, Y3, Y1
	VPADDD     Y1, Y0, Y0
	ADDQ       $32, AX
	CMPQ       AX, CX
	JB         block

	PREFETCHT0   (DX)(AX*1)
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, AX
	VZEROUPPER
	MOVL         AX, ret+48(FP)
	RET
