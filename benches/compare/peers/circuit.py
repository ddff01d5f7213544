"""An open tour from the first free square, as a circuit in OR-Tools CP-SAT.

Usage: circuit.py SECONDS < GRID. Prints the seconds of the solve alone, and 1 for a tour,
0 for none, or -1 if the time ran out.
"""

import sys
import time

from ortools.sat.python import cp_model

MOVES = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]


def main(seconds: float) -> None:
    free = [
        (row, column)
        for row, line in enumerate(sys.stdin)
        for column, mark in enumerate(line)
        if mark == "."
    ]
    nodes = {square: node for node, square in enumerate(free)}
    # Any square may be the last, so each has an arc back to the start.
    arcs = {(node, 0) for node in range(1, len(free))}
    for (row, column), node in nodes.items():
        landings = ((row + rows, column + columns) for rows, columns in MOVES)
        arcs.update((node, nodes[square]) for square in landings if square in nodes)
    model = cp_model.CpModel()
    model.add_circuit([(*arc, model.new_bool_var("")) for arc in sorted(arcs)])
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds

    begun = time.perf_counter()
    status = solver.solve(model)
    outcome = {cp_model.OPTIMAL: 1, cp_model.INFEASIBLE: 0}.get(status, -1)
    print(time.perf_counter() - begun, outcome)


if __name__ == "__main__":
    main(float(sys.argv[1]))
