// A program for standin.c. Each argument is something to do.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

unsigned cudaMalloc(float **, size_t), cudaLaunchKernel(unsigned, const float *, float *), cudaGetLastError(void);

static float *data;

static void *launch(void *unused) {
  for (int i = 0; i < 3; i++) {
    cudaLaunchKernel(10, data, data + 64); // first
    cudaLaunchKernel(20, data, data + 64); // second
  }
  return NULL;
}

int main(int count, char **words) {
  for (char **w = words + 1; *w; w++) {
#define ON(word) if (!strcmp(*w, word))
    pthread_t thread;
    ON("launch") cudaMalloc(&data, 1024), launch(NULL);
    ON("many") for (int i = 0; i < 5000; i++) launch(NULL);
    ON("thread") pthread_create(&thread, NULL, launch, NULL), pthread_join(thread, NULL);
    ON("fork") fork() ? (void)wait(NULL) : (launch(NULL), exit(0));
    ON("fail") { cudaLaunchKernel(0, data, data); } // dropped
    ON("test") if (cudaLaunchKernel(0, data, data)) continue;
    ON("ask") cudaGetLastError();
    ON("crash") *(volatile int *)NULL = 0;
    ON("interrupt") raise(SIGINT);
    ON("kill") raise(SIGKILL);
    ON("_exit") _exit(3);
  }
}
