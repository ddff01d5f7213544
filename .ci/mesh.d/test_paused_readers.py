"""Paused readers behind Envoy, which by default puts all callers on one connection."""

import json
import subprocess
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub
from resume import layers

from cluster import Cluster, Proxy, behind, envoy, plain_envoy, two_envoys
from protocols import PROTOCOLS, Failure, over_connect, over_grpc
from replica import A1, KNIGHT, SMALL_PATH, Client, running, wait_for

CUT_OFF = "knight_stalled_calls_total"
# It is 640 MB, so that it cannot end in the buffers on the way, which can hold 80 MB.
STREAM = pb.StreamLayersRequest(board=pb.Board(size=200), start=A1, steps=2000)
LARGE_CALL = pb.MapDistancesRequest(board=pb.Board(size=500), start=A1)


def wait_until_still(cluster: Cluster) -> None:
    """No event shows that the buffers are full, but only that the layers have stopped."""

    def is_still() -> bool:
        before = cluster.metric("knight_layers_sent_total")
        time.sleep(0.5)
        return cluster.metric("knight_layers_sent_total") == before

    wait_for("the streams to stop", is_still)


def assert_small_calls_are_answered(cluster: Cluster) -> None:
    for call in PROTOCOLS:
        began = time.monotonic()
        assert next(call(cluster, SMALL_PATH, 3)).moves == 6
        assert time.monotonic() - began < 3


def assert_a_large_call_is_answered(cluster: Cluster) -> None:
    # This is well before the stall timeout, at which the server would give up the connection.
    assert len(next(over_grpc(cluster, LARGE_CALL, 15)).moves) == 500 * 500


def assert_others_are_answered(cluster: Cluster) -> None:
    assert_small_calls_are_answered(cluster)
    assert_a_large_call_is_answered(cluster)


def read_on(steps: Generator[int, None, None]) -> list[int]:
    with closing(steps):
        return [*islice(steps, 300)]


@pytest.mark.parametrize("readers", [2, 8])
def test_other_calls_go_on_and_a_reader_that_is_cut_off_resumes(
    readers: int, tmp_path: Path
) -> None:
    with behind(plain_envoy, tmp_path) as cluster, ThreadPoolExecutor(readers) as pool:
        stubs = [KnightServiceStub(Client(cluster.address).channel) for _ in range(readers)]
        streams = [(layer.step for layer in layers(stub, STREAM)) for stub in stubs]
        assert list(pool.map(next, streams)) == [0] * readers
        wait_until_still(cluster)
        assert_others_are_answered(cluster)
        assert cluster.metric(CUT_OFF) > 0
        assert list(pool.map(read_on, streams)) == [list(range(1, 301))] * readers


def test_small_calls_go_on_beside_readers_whose_streams_were_sent_whole(tmp_path: Path) -> None:
    # Envoy holds most of these 10 MB, and the server has no stream left to reset.
    short = pb.StreamLayersRequest(board=pb.Board(size=200), start=A1, steps=30)
    with behind(plain_envoy, tmp_path) as cluster:
        streams = []
        while not cluster.metric("knight_open_calls", "StreamLayers"):
            streams.append(over_connect(cluster, short, 3600))
            next(streams[-1])
            wait_until_still(cluster)
        for _ in range(200):
            assert_small_calls_are_answered(cluster)
        try:
            assert_a_large_call_is_answered(cluster)
        except Failure as failure:
            # It came before the connection was given up. It is cut off, and a retry has a new one.
            if failure.code == "DEADLINE_EXCEEDED":
                raise
            assert_a_large_call_is_answered(cluster)
        assert [layer.step for layer in streams[0]] == list(range(1, 31))


def test_the_command_line_resumes_after_it_is_cut_off(tmp_path: Path) -> None:
    walk = [KNIGHT, "walk", "A1", "--size=200", "--steps=200", "--json"]
    expected = subprocess.run(walk, capture_output=True, check=True).stdout
    with behind(plain_envoy, tmp_path) as cluster, ExitStack() as stack:
        command = [*walk, f"--server=http://{cluster.address}"]
        process = stack.enter_context(running(command, stdout=subprocess.PIPE))
        cluster.busy_with("StreamLayers")
        wait_until_still(cluster)
        younger = over_connect(cluster, STREAM, 3600)
        next(younger)
        wait_until_still(cluster)
        assert_others_are_answered(cluster)
        is_same = process.communicate()[0] == expected
        assert (process.returncode, is_same) == (0, True)
        assert cluster.metric("grpc_server_call_started_total", "StreamLayers") == 3


@pytest.mark.parametrize("proxy", [envoy, two_envoys])
def test_the_shipped_file_has_no_reader_cut_off(proxy: Proxy, tmp_path: Path) -> None:
    with behind(proxy, tmp_path) as cluster:
        # On shared connections, 25 to a replica would fill the window.
        streams = [over_connect(cluster, STREAM, 3600) for _ in range(60)]
        assert [next(it).step for it in streams] == [0] * len(streams)
        wait_until_still(cluster)
        assert_others_are_answered(cluster)
        assert cluster.metric("knight_open_calls", "StreamLayers") == len(streams)
        assert cluster.metric(CUT_OFF) == 0


def test_a_reader_that_will_close_may_pause_near_the_end(tmp_path: Path) -> None:
    # Which of these lengths ends in Envoy's own buffer depends on the kernel's.
    lengths = range(30, 80, 4)
    with behind(envoy, tmp_path) as cluster:
        url = f"http://{cluster.address}/knight.v1.KnightService/StreamLayers"
        walks = ({"board": {"size": 100}, "start": {"name": "A1"}, "steps": it} for it in lengths)
        headers = {"Content-Type": "application/json", "Connection": "close"}
        replies = [urlopen(Request(url, json.dumps(it).encode(), headers)) for it in walks]
        wait_until_still(cluster)
        time.sleep(2)
        assert [reply.read().count(b"\n") - 1 for reply in replies] == list(lengths)
