// The usual fast answer to the walk: a padded loop over the whole board, for the compiler to vectorise.
// Usage: walk SIDE STEPS ROW COLUMN. Prints the seconds taken and the chance of being back on the start.
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

static void step(const double *restrict from, double *restrict to, long side) {
  const long w = side + 4;
  for (long row = 2; row < side + 2; row++) {
    for (long at = row * w + 2; at < row * w + side + 2; at++) {
      to[at] = (((from[at - 2 * w - 1] + from[at - 2 * w + 1]) + (from[at - w - 2] + from[at - w + 2])) +
                ((from[at + w - 2] + from[at + w + 2]) + (from[at + 2 * w - 1] + from[at + 2 * w + 1]))) *
               0.125;
    }
  }
}

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  const long side = atol(argv[1]), steps = atol(argv[2]), cells = (side + 4) * (side + 4);
  const long start = (atol(argv[3]) + 2) * (side + 4) + atol(argv[4]) + 2;
  const double begun = now();

  double *layers[2] = {calloc((size_t)cells, sizeof(double)), calloc((size_t)cells, sizeof(double))};
  if (!layers[0] || !layers[1]) return 1;
  layers[0][start] = 1;
  for (long k = 0; k < steps; k++) step(layers[k % 2], layers[1 - k % 2], side);

  printf("%.9f %.17g\n", now() - begun, layers[steps % 2][start]);
  free(layers[0]);
  free(layers[1]);
  return 0;
}
