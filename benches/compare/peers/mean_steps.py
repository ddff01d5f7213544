"""The mean steps until a random knight falls off, in PyAMG or by SciPy's conjugate gradients.

Usage: mean_steps.py pyamg|scipy SIDE ROW COLUMN
Prints the seconds of the solve alone, and the mean.
"""

import sys
import time

import numpy as np
import pyamg
from knight_graph import adjacency
from scipy import sparse
from scipy.sparse.linalg import cg

TOLERANCE = 1e-10


def main(solver: str, side: int, row: int, column: int) -> None:
    matrix = sparse.csr_matrix(sparse.eye(side * side) - adjacency(side) / 8)
    ones = np.ones(side * side)

    begun = time.perf_counter()
    if solver == "pyamg":
        levels = pyamg.smoothed_aggregation_solver(matrix)
        means = levels.solve(ones, tol=TOLERANCE, accel="cg", maxiter=1_000)
    else:
        means, _ = cg(matrix, ones, rtol=TOLERANCE)
    print(time.perf_counter() - begun, means[row * side + column])


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
