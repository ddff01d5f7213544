"""The walk in NumPy, with shifted views and no temporaries.

Usage: walk.py SIDE STEPS. Prints the seconds taken and the survival from a corner.
"""

import sys
import time

import numpy as np

MOVES = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]


def survival(side: int, steps: int) -> float:
    layer, other = np.zeros((2, side + 4, side + 4))
    layer[2, 2] = 1
    for _ in range(steps):
        views = [layer[2 + r : 2 + r + side, 2 + c : 2 + c + side] for r, c in MOVES]
        inner = other[2:-2, 2:-2]
        np.add(views[0], views[1], out=inner)
        for view in views[2:]:
            inner += view
        inner *= 0.125
        layer, other = other, layer
    return float(layer.sum())


if __name__ == "__main__":
    begun = time.perf_counter()
    chance = survival(int(sys.argv[1]), int(sys.argv[2]))
    print(time.perf_counter() - begun, chance)
