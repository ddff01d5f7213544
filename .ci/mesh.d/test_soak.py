"""Mixed good, bad and cancelled calls leave nothing held, and sound metrics."""

import random
import subprocess
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import grpc
from grpc import StatusCode
from knight.v1 import knight_pb2 as pb

from replica import A1, HEAVY, UNLIMITED, Client, serve, status_of

WORKERS = 8
CALLS_EACH = 400
BUSY = StatusCode.UNAVAILABLE


def kinds(client: Client) -> list[tuple[Callable[[], object], set[StatusCode]]]:
    """Each kind of call, with the statuses that it may end in."""
    survival, find_path = client.unary("ComputeSurvival"), client.unary("FindPath")
    a_map = pb.MapDistancesRequest(board=pb.Board(grid=["." * 300] * 300), start=A1)
    short = pb.StreamLayersRequest(board=pb.Board(size=40), start=A1, steps=20)
    endless = pb.StreamLayersRequest(board=pb.Board(size=300), start=A1, steps=10**9)

    def abandon_stream() -> None:
        stream = client.layers(endless)
        list(islice(stream, 2))
        stream.cancel()
        list(stream)

    def abandon_call() -> None:
        call = survival.future(HEAVY)
        client.find_small_path()
        if not call.cancel():
            call.result()

    def outlive_deadline() -> None:
        for _ in client.layers(endless, timeout=0.02):
            pass

    gzip = grpc.Compression.Gzip
    return [
        (client.find_small_path, {StatusCode.OK}),
        (lambda: client.unary("MapDistances")(a_map, compression=gzip), {StatusCode.OK, BUSY}),
        (lambda: list(client.layers(short)), {StatusCode.OK, BUSY}),
        (lambda: find_path(pb.FindPathRequest(start=A1)), {StatusCode.INVALID_ARGUMENT}),
        (lambda: find_path(b"\xff" * 40), {StatusCode.INVALID_ARGUMENT}),
        (lambda: find_path(bytes(5 << 20)), {StatusCode.RESOURCE_EXHAUSTED, BUSY}),
        (lambda: survival(HEAVY, timeout=0.01), {StatusCode.DEADLINE_EXCEEDED, BUSY}),
        (outlive_deadline, {StatusCode.DEADLINE_EXCEEDED, BUSY}),
        (abandon_stream, {StatusCode.CANCELLED, BUSY}),
        (abandon_call, {StatusCode.OK, BUSY}),
    ]


def test_a_soak_leaves_nothing_held_and_promtool_accepts_its_metrics() -> None:
    with serve(UNLIMITED, "--threads=2", "--max-queue=2") as replica:

        def work(seed: int) -> Counter[StatusCode]:
            statuses: Counter[StatusCode] = Counter()
            for call, allowed in random.Random(seed).choices(kinds(clients[seed]), k=CALLS_EACH):
                status = status_of(call)
                assert status in allowed, call
                statuses[status] += 1
            return statuses

        # They stay connected, so that closing them cannot be what frees anything.
        clients = [Client(replica.address) for _ in range(WORKERS)]
        with ThreadPoolExecutor(WORKERS) as pool:
            statuses = sum(pool.map(work, range(WORKERS)), Counter[StatusCode]())
        print(statuses)
        assert len(statuses) == 6

        replica.wait_for_rest()
        assert replica.metric("grpc_server_call_duration_seconds_count", "INTERNAL") == 0
        subprocess.run(
            ["promtool", "check", "metrics"], input=replica.metrics().encode(), check=True
        )
