#include "textflag.h"

// A stub puts its own address, plus 7, in R12 and jumps to dispatch. The first
// eight bytes are "LEAQ 0(RIP), R12" and the opcode of a jump; the rest is the
// distance to the end of the stubs, where dispatch lies. They are spelled as data
// so that the assembler can neither pad nor shorten them.
#define STUB(n) QUAD $0xe900000000258d4c; LONG $((65535-(n))*12)
#define STUB4(n) STUB(n); STUB(n+1); STUB(n+2); STUB(n+3)
#define STUB16(n) STUB4(n); STUB4(n+4); STUB4(n+8); STUB4(n+12)
#define STUB64(n) STUB16(n); STUB16(n+16); STUB16(n+32); STUB16(n+48)
#define STUB256(n) STUB64(n); STUB64(n+64); STUB64(n+128); STUB64(n+192)
#define STUB1K(n) STUB256(n); STUB256(n+256); STUB256(n+512); STUB256(n+768)
#define STUB4K(n) STUB1K(n); STUB1K(n+1024); STUB1K(n+2048); STUB1K(n+3072)
#define STUB16K(n) STUB4K(n); STUB4K(n+4096); STUB4K(n+8192); STUB4K(n+12288)

// The stubs are entered with a method's arguments in registers. R12 and R13 are
// free then, and DX takes the closure.
TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUB16K(0)
	STUB16K(16384)
	STUB16K(32768)
	STUB16K(49152)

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
