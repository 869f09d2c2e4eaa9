/* This is C, and no C++. */
void count_up(void *memory, int n) {
  int *new = memory;
  for (int i = 0; i < n; i++) new[i] = i;
}
