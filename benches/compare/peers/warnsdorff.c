// Warnsdorff's rule: always move to the square that has the fewest moves on. Ties go to the square
// furthest from the centre, without which the rule fails on large open boards.
// Usage: warnsdorff SIDE < GRID, from the first free square. Prints the seconds, and 1 for a tour or
// -1 for a dead end, which proves nothing.
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

enum { CLOSED = 100 };

static long off_centre(int at, int w) {
  const long row = 2 * (at / w) - w + 1, column = 2 * (at % w) - w + 1;
  return row * row + column * column;
}

// `ways` counts the moves on from each square, and is far higher for one that cannot be landed on.
static int tour(const char *grid, int side, signed char *ways, int *route) {
  const int w = side + 4;
  const int moves[8] = {w + 2, 2 * w + 1, 2 * w - 1, w - 2, -w - 2, -2 * w - 1, -2 * w + 1, -w + 2};
  int squares = 0, length = 0, at = -1;
  for (int cell = 0; cell < w * w; cell++) ways[cell] = CLOSED;
  for (int row = 0; row < side; row++) {
    for (int column = 0; column < side; column++) {
      if (grid[row * (side + 1) + column] != '.') continue;
      const int cell = (row + 2) * w + column + 2;
      if (squares++ == 0) at = cell;
      ways[cell] -= CLOSED;
      for (int move = 0; move < 8; move++) ways[cell + moves[move]]++;
    }
  }
  while (at >= 0) {
    route[length++] = at;
    ways[at] += CLOSED;
    int best = -1, fewest = 8;
    for (int move = 0; move < 8; move++) {
      const int to = at + moves[move], left = --ways[to];
      if (left < fewest || (left == fewest && off_centre(to, w) > off_centre(best, w))) {
        best = to;
        fewest = left;
      }
    }
    at = best;
  }
  return length == squares ? 1 : -1;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const size_t side = (size_t)atoi(argv[1]), cells = (side + 4) * (side + 4);
  char *grid = malloc(side * (side + 1));
  signed char *ways = malloc(cells);
  int *route = malloc(cells * sizeof(int));
  if (!grid || !ways || !route || fread(grid, side + 1, side, stdin) != side) exit(1);

  const double begun = now();
  const int outcome = tour(grid, (int)side, ways, route);
  printf("%.9f %d\n", now() - begun, outcome);
  free(grid);
  free(ways);
  free(route);
  return 0;
}
