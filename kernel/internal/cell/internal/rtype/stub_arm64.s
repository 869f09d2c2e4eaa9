#include "textflag.h"

// A stub is "MOVZ $n, R16", a branch to the end of the stubs, where dispatch
// lies, and a word of padding. They are spelled as data so that the assembler
// puts nothing between them.
#define STUB(n) WORD $(0xd2800010+(n)*32); WORD $(0x14000002+(65535-(n))*3); WORD $0
#include "stub_repeat.h"

// The stubs are entered with a method's arguments in registers. R16 and R17 are
// free then, and R26 takes the closure.
TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	ALL_STUBS

	// dispatch
	MOVD $·targets(SB), R17
	MOVD (R17)(R16<<3), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·stubsStart(SB), NOSPLIT, $0-8
	MOVD $stubs<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

// The code of a Jump, which is in R26.
TEXT jump<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD 8(R26), R26
	LDAR (R26), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·jumpStart(SB), NOSPLIT, $0-8
	MOVD $jump<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
