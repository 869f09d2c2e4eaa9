// A driver that fails to open in the way that the environment chooses.
#include <stdlib.h>

static int setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

int cuInit(unsigned flags) { return setting("FAKE_INIT", 0); }
int cuDriverGetVersion(int *version) { return *version = setting("FAKE_VERSION", 12090), 0; }
int cuDeviceGetCount(int *count) { return *count = setting("FAKE_CARDS", 1), 0; }
int cuDeviceGet(int *card, int ordinal) { return *card = ordinal, 0; }
int cuDevicePrimaryCtxRetain(void **context, int card) { return setting("FAKE_CONTEXT", 999); }
