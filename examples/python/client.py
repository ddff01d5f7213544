"""Calls a running `knight serve`, and plots a random walk as heat maps."""

import argparse
from collections.abc import Sequence

import grpc
import numpy as np
from matplotlib.figure import Figure

from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub
from resume import layers


def plot(walk: Sequence[pb.StreamLayersResponse], file: str) -> None:
    """Save one heat map for each layer, with rank 1 at the bottom."""
    figure = Figure(figsize=(3 * len(walk), 2.8), layout="constrained")
    for axes, layer in zip(figure.subplots(1, len(walk), squeeze=False)[0], walk, strict=True):
        chances = np.reshape(layer.probabilities, (layer.window.rows, layer.window.columns))
        figure.colorbar(axes.imshow(chances, origin="lower", cmap="YlOrRd", vmin=0), shrink=0.8)
        axes.set(title=f"step {layer.step}", xlabel="column", ylabel="row")
        axes.locator_params(integer=True)
    figure.savefig(file)


def main() -> None:
    """Ask for a path, a duel board, a walk and a square that is not there."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", nargs="?", default="127.0.0.1:50051")
    parser.add_argument("--plot", default="layers.png", help="where to save the heat maps")
    arguments = parser.parse_args()

    with grpc.insecure_channel(arguments.address) as channel:
        stub = KnightServiceStub(channel)
        d4, small = pb.Square(name="D4"), pb.Board(size=3)

        route = stub.FindPath(pb.FindPathRequest(start=d4, target=pb.Square(name="G7")))
        print(f"path: {' '.join(square.name for square in route.path)} ({route.moves} moves)")

        duel = stub.BuildDuelBoard(pb.BuildDuelBoardRequest(board=small))
        print(f"duel: {'/'.join(duel.grid)} ({duel.duels} duels)")

        walk = []
        request = pb.StreamLayersRequest(board=small, start=pb.Square(name="A1"), steps=3)
        for layer in layers(stub, request):
            print(f"step {layer.step}: survival {layer.survival:g}")
            walk.append(layer)
        plot(walk, arguments.plot)

        try:
            stub.FindPath(pb.FindPathRequest(start=d4, target=pb.Square(name="Z9")))
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.INVALID_ARGUMENT:
                raise
            print(f"bad request: {error.details()}")


if __name__ == "__main__":
    main()
