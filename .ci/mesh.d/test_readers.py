"""gRPC's own client as a slow reader, and as a dead one, under the default settings."""

import signal
import sys
from itertools import islice
from pathlib import Path

from knight.v1 import knight_pb2 as pb

from replica import A1, UNLIMITED, Client, Replica, running, wait_for

ENDLESS = pb.StreamLayersRequest(board=pb.Board(size=100), start=A1, steps=10**9)


def test_a_paused_reader_outlasts_one_that_has_died() -> None:
    with Replica(UNLIMITED) as replica:
        client = Client(replica.address)
        paused = client.layers(ENDLESS, timeout=600)
        next(paused)

        with running([sys.executable, Path(__file__), replica.address]) as other:
            wait_for("a second stream", lambda: replica.metric("knight_open_calls") == 2)
            # Its socket stays open, and nothing more comes from it.
            other.send_signal(signal.SIGSTOP)
            wait_for("the dead peer to be found", lambda: replica.metric("knight_open_calls") < 2)

        # These are far more than its buffers held, and it has waited longer than the other.
        assert sum(1 for _ in islice(paused, 2_000)) == 2_000
        assert replica.metric("knight_stalled_calls_total") == 0


if __name__ == "__main__":
    for _ in Client(sys.argv[1]).layers(ENDLESS, timeout=120):
        pass
