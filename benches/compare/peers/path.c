// The usual fast answer to a blocked board: breadth-first search on a flat, padded array.
// Usage: path SIDE < GRID. Prints the seconds of the best of five searches and the corner-to-corner distance.
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

enum { UNSEEN = -1, BLOCKED = -2 };

static int search(const char *grid, int side, int *distance, int *queue) {
  const int w = side + 4, start = 2 * w + 2, target = (side + 1) * w + side + 1;
  const int moves[8] = {w + 2, 2 * w + 1, 2 * w - 1, w - 2, -w - 2, -2 * w - 1, -2 * w + 1, -w + 2};
  for (int at = 0; at < w * w; at++) distance[at] = BLOCKED;
  for (int row = 0; row < side; row++) {
    for (int column = 0; column < side; column++) {
      distance[start + row * w + column] = grid[row * (side + 1) + column] == '.' ? UNSEEN : BLOCKED;
    }
  }
  int head = 0, tail = 0;
  distance[queue[tail++] = start] = 0;
  while (head < tail && distance[target] == UNSEEN) {
    const int at = queue[head++];
    for (int move = 0; move < 8; move++) {
      if (distance[at + moves[move]] == UNSEEN) distance[queue[tail++] = at + moves[move]] = distance[at] + 1;
    }
  }
  return distance[target];
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const size_t side = (size_t)atoi(argv[1]), cells = (side + 4) * (side + 4);
  char *grid = malloc(side * (side + 1));
  int *distance = malloc(cells * sizeof(int)), *queue = malloc(cells * sizeof(int));
  if (!grid || !distance || !queue || fread(grid, side + 1, side, stdin) != side) exit(1);

  double best = 1e9;
  int moves = 0;
  for (int run = 0; run < 5; run++) {
    const double begun = now();
    moves = search(grid, (int)side, distance, queue);
    const double seconds = now() - begun;
    if (seconds < best) best = seconds;
  }
  printf("%.9f %d\n", best, moves);
  free(grid);
  free(distance);
  free(queue);
  return 0;
}
