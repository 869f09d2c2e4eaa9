// Constructors that use the device before main, and exit handlers that use it afterwards.
#include <stdlib.h>
#include "show.h"

__global__ void fill(int *x, int first) { x[threadIdx.x] = first + threadIdx.x; }

class Array {
 public:
  Array(const char *name, int first) : name(name) {
    printf("%s made: %d\n", name, (int)cudaMalloc(&data, 16));
    fill<<<1, 4>>>(data, first);
  }
  ~Array() { printf("%s ends\n", name); }
  void print() const { list(name, data, 4); }

 private:
  const char *name;
  int *data;
};

Array first("first", 10), second("second", 20);

void leave() { exit(4); }

int main() {
  puts("main");
  first.print();
  static Array third("third", 30);
  atexit([] { second.print(), third.print(); });
  leave();
}
