"""The cheapest knight route from corner to corner, in SciPy.

Usage: dijkstra.py SIDE < COSTS, one number for each square.
Prints the seconds of the solve alone, and the cost.
"""

import sys
import time

import numpy as np
from knight_graph import adjacency
from scipy.sparse.csgraph import dijkstra


def main(side: int) -> None:
    costs = np.array(sys.stdin.read().split(), dtype=float)
    graph = adjacency(side)
    graph.data = costs[graph.indices]

    begun = time.perf_counter()
    totals = dijkstra(graph, indices=0)
    print(time.perf_counter() - begun, totals[-1])


if __name__ == "__main__":
    main(int(sys.argv[1]))
