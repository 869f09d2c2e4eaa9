#include "textflag.h"

// A stub puts its own address, plus 7, in R12 and jumps to dispatch. The first
// eight bytes are "LEAQ 0(RIP), R12" and the opcode of a jump; the rest is the
// distance to the end of the stubs, where dispatch lies. They are spelled as data
// so that the assembler can neither pad nor shorten them.
#define STUB(n) QUAD $0xe900000000258d4c; LONG $((65535-(n))*12)
#include "stub_repeat.h"

// The stubs are entered with a method's arguments in registers. R12 and R13 are
// free then, and DX takes the closure.
TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	ALL_STUBS

	// dispatch: the stub's number is its distance from the first, over 12.
	LEAQ  stubs<>+7(SB), R13
	SUBQ  R13, R12
	IMULQ $0x15555556, R12
	SHRQ  $32, R12
	LEAQ  ·targets(SB), R13
	MOVQ  (R13)(R12*8), DX
	MOVQ  (DX), R12
	JMP   R12

TEXT ·stubsStart(SB), NOSPLIT, $0-8
	LEAQ stubs<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// The code of a Jump, which is in DX.
TEXT jump<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ 8(DX), DX
	MOVQ (DX), DX
	MOVQ (DX), R12
	JMP  R12

TEXT ·jumpStart(SB), NOSPLIT, $0-8
	LEAQ jump<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
