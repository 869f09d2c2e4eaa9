// The names and strings of the codes that a program can meet.
#include <cstdio>

int main() {
  const int codes[] = {0, 1, 2, 3, 4, 8, 9, 12, 13, 16, 17, 21, 27, 31, 34, 35, 36, 46, 52, 98, 100, 101, 200, 201, 209, 214, 215, 217,
                       218, 222, 400, 401, 500, 600, 700, 701, 702, 704, 705, 708, 709, 710, 712, 713, 714, 715, 716, 717, 718, 719, 720,
                       800, 801, 900, 901, 902, 903, 904, 905, 906, 907, 908, 910, 911, 999, 998};
  for (int code : codes) printf("%d %s: %s\n", code, cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));
  printf("last error %d\n", (int)cudaGetLastError());
}
