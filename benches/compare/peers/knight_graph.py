"""The knight's moves on a square board, as a sparse matrix."""

from typing import Any

from scipy import sparse


def adjacency(side: int) -> Any:
    one, two = (sparse.eye(side, k=leg) + sparse.eye(side, k=-leg) for leg in (1, 2))
    graph = sparse.csr_matrix(sparse.kron(one, two) + sparse.kron(two, one))
    graph.eliminate_zeros()
    return graph
