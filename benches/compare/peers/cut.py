"""The duel with fixed colours, as a maximum flow in PyMaxflow.

Usage: cut.py SIDE < PINS, a line `row column is_black` for each pin.
Prints the seconds of the solve alone, and the duels that the pins cost.
"""

import sys
import time

import maxflow
import numpy as np


def main(side: int) -> None:
    graph = maxflow.Graph[int](side * side, 4 * side * side)
    nodes = graph.add_grid_nodes((side, side))
    forward = np.zeros((5, 5), dtype=int)
    forward[[3, 3, 4, 4], [0, 4, 1, 3]] = 1
    graph.add_grid_edges(nodes, weights=1, structure=forward, symmetric=True)
    for line in sys.stdin:
        row, column, is_black = map(int, line.split())
        flips = (row + column) % 2 != is_black
        graph.add_tedge(nodes[row, column], 9 * flips, 9 * (not flips))

    begun = time.perf_counter()
    lost = graph.maxflow()
    print(time.perf_counter() - begun, lost)


if __name__ == "__main__":
    main(int(sys.argv[1]))
