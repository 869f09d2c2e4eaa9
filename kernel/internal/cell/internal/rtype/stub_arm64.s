#include "textflag.h"

// A stub is "MOVZ $n, R16", a branch to the end of the stubs, where dispatch
// lies, and a word of padding. They are spelled as data so that the assembler
// puts nothing between them.
#define STUB(n) WORD $(0xd2800010+(n)*32); WORD $(0x14000002+(65535-(n))*3); WORD $0
#define STUB4(n) STUB(n); STUB(n+1); STUB(n+2); STUB(n+3)
#define STUB16(n) STUB4(n); STUB4(n+4); STUB4(n+8); STUB4(n+12)
#define STUB64(n) STUB16(n); STUB16(n+16); STUB16(n+32); STUB16(n+48)
#define STUB256(n) STUB64(n); STUB64(n+64); STUB64(n+128); STUB64(n+192)
#define STUB1K(n) STUB256(n); STUB256(n+256); STUB256(n+512); STUB256(n+768)
#define STUB4K(n) STUB1K(n); STUB1K(n+1024); STUB1K(n+2048); STUB1K(n+3072)
#define STUB16K(n) STUB4K(n); STUB4K(n+4096); STUB4K(n+8192); STUB4K(n+12288)

// The stubs are entered with a method's arguments in registers. R16 and R17 are
// free then, and R26 takes the closure.
TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUB16K(0)
	STUB16K(16384)
	STUB16K(32768)
	STUB16K(49152)

	// dispatch
	MOVD $·targets(SB), R17
	MOVD (R17)(R16<<3), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·stubsStart(SB), NOSPLIT, $0-8
	MOVD $stubs<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
