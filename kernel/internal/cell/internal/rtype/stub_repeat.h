// ALL_STUBS repeats STUB(n), which each architecture defines, for n from 0 to 65535.
#define STUB4(n) STUB(n); STUB(n+1); STUB(n+2); STUB(n+3)
#define STUB16(n) STUB4(n); STUB4(n+4); STUB4(n+8); STUB4(n+12)
#define STUB64(n) STUB16(n); STUB16(n+16); STUB16(n+32); STUB16(n+48)
#define STUB256(n) STUB64(n); STUB64(n+64); STUB64(n+128); STUB64(n+192)
#define STUB1K(n) STUB256(n); STUB256(n+256); STUB256(n+512); STUB256(n+768)
#define STUB4K(n) STUB1K(n); STUB1K(n+1024); STUB1K(n+2048); STUB1K(n+3072)
#define STUB16K(n) STUB4K(n); STUB4K(n+4096); STUB4K(n+8192); STUB4K(n+12288)
#define ALL_STUBS STUB16K(0); STUB16K(16384); STUB16K(32768); STUB16K(49152)
