// Follows the user's code. The gap after the dynamic shared array keeps the next variable away from its end.
extern "C" {
__thread __attribute__((used, aligned(65536))) char __gpunb_dynamic_shared[4 * 65536 - 4096];
__attribute__((used)) char *__gpunb_dynamic_shared_address() { return __gpunb_dynamic_shared; }
}
