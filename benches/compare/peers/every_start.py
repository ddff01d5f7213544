"""Tables for every start of a random knight, in SciPy.

Usage: every_start.py SIDE [STEPS]
With STEPS, the survivals. Without, the mean steps to A1 with legal moves only.
Prints the seconds of the calculation alone, and the entry of the last square.
"""

import sys
import time

import numpy as np
from knight_graph import adjacency
from scipy import sparse
from scipy.sparse.linalg import spsolve


def survivals(side: int, steps: int) -> None:
    step, table = adjacency(side) / 8, np.ones(side * side)
    begun = time.perf_counter()
    for _ in range(steps):
        table = step @ table
    print(time.perf_counter() - begun, table[-1])


def hitting_times(side: int) -> None:
    graph = adjacency(side)
    degrees = np.asarray(graph.sum(axis=1)).ravel()
    matrix = sparse.csc_matrix(sparse.diags(degrees) - graph)[1:, 1:]
    begun = time.perf_counter()
    table = spsolve(matrix, degrees[1:])
    print(time.perf_counter() - begun, table[-1])


if __name__ == "__main__":
    side, *steps = map(int, sys.argv[1:])
    if steps:
        survivals(side, steps[0])
    else:
        hitting_times(side)
