// Scales one array of doubles into another and back.
// Usage: bandwidth KIB, the size of both together. Prints the seconds for each double, and one of them.
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

__attribute__((noinline)) static void scale(const double *restrict from, double *restrict to, long count, double by) {
#pragma GCC unroll 8
  for (long at = 0; at < count; at++) to[at] = from[at] * by;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const long count = atol(argv[1]) * 64, rounds = 1 + 250000000 / count;
  double *one = aligned_alloc(64, (size_t)count * 16);
  if (!one) return 1;
  for (long at = 0; at < 2 * count; at++) one[at] = 1;

  const double begun = now();
  for (long round = 0; round < rounds; round++) {
    scale(one, one + count, count, 0.5);
    scale(one + count, one, count, 2);
  }
  const double seconds = now() - begun;
  printf("%.6g %g\n", seconds / (double)(2 * rounds * count), one[0]);
  free(one);
  return 0;
}
