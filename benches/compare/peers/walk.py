"""The walk in NumPy, with shifted views and no temporaries.

Usage: walk.py SIDE STEPS ROW COLUMN
Prints the seconds taken and the chance of being back on the start.
"""

import sys
import time

import numpy as np

MOVES = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]


def return_chance(side: int, steps: int, row: int, column: int) -> float:
    layer, other = np.zeros((2, side + 4, side + 4))
    layer[row + 2, column + 2] = 1
    for _ in range(steps):
        views = [layer[2 + r : 2 + r + side, 2 + c : 2 + c + side] for r, c in MOVES]
        inner = other[2:-2, 2:-2]
        np.add(views[0], views[1], out=inner)
        for view in views[2:]:
            inner += view
        inner *= 0.125
        layer, other = other, layer
    return float(layer[row + 2, column + 2])


if __name__ == "__main__":
    begun = time.perf_counter()
    chance = return_chance(*map(int, sys.argv[1:]))
    print(time.perf_counter() - begun, chance)
