"""The mean steps until a random knight falls off, in PyAMG.

Usage: mean_steps.py SIDE ROW COLUMN
Prints the seconds of the solve alone, and the mean.
"""

import sys
import time

import numpy as np
import pyamg
from knight_graph import adjacency
from scipy import sparse

TOLERANCE = 1e-10


def main(side: int, row: int, column: int) -> None:
    matrix = sparse.csr_matrix(sparse.eye(side * side) - adjacency(side) / 8)
    ones = np.ones(side * side)

    begun = time.perf_counter()
    levels = pyamg.smoothed_aggregation_solver(matrix)
    means = levels.solve(ones, tol=TOLERANCE, accel="cg", maxiter=1_000)
    print(time.perf_counter() - begun, means[row * side + column])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
