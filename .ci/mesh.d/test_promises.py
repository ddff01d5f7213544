"""Each promise of the server, over every protocol, directly and through each proxy."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import pytest
from knight.v1 import knight_pb2 as pb

from cluster import Cluster, behind, consul, direct, envoy, haproxy, nginx, plain_envoy, two_envoys
from protocols import PROTOCOLS, Failure, Protocol, connect, over_grpc
from replica import A1, HEAVY, SMALL_PATH, TIMEOUT, wait_for

PROXIES = [direct, haproxy, nginx, envoy, two_envoys, consul]
every_protocol = pytest.mark.parametrize("call", PROTOCOLS)


def walk(steps: int) -> pb.StreamLayersRequest:
    """From 300 steps on, it is too much for the buffers of the shipped proxies."""
    start = pb.Square(row=50, column=50)
    return pb.StreamLayersRequest(board=pb.Board(size=100), start=start, steps=steps)


# No test reads it to its end.
LONG = walk(100_000)


@pytest.fixture(scope="module", params=PROXIES)
def cluster(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Cluster]:
    with behind(request.param, tmp_path_factory.mktemp("proxy")) as cluster:
        yield cluster


def wait_for_rest(cluster: Cluster) -> None:
    for replica in cluster.replicas:
        replica.wait_for_rest()


def test_the_page_is_served_under_the_allowed_names_alone(cluster: Cluster) -> None:
    def page(host: str) -> bytes:
        with connect(cluster) as connection:
            connection.request("GET", "/", headers={"Host": f"{host}:{cluster.http_port}"})
            return connection.getresponse().read()

    assert b"<html" in page("127.0.0.1")
    assert b"--allowed-hosts" in page("other.example")
    is_allowed = "knight.example" in cluster.replicas[0].command
    assert (b"<html" in page("knight.example")) == is_allowed


@every_protocol
def test_an_answer(cluster: Cluster, call: Protocol) -> None:
    assert [it.moves for it in call(cluster, SMALL_PATH, TIMEOUT)] == [6]


@every_protocol
def test_a_whole_stream(cluster: Cluster, call: Protocol) -> None:
    layers = list(call(cluster, walk(30), TIMEOUT))
    assert [it.step for it in layers] == list(range(31))
    assert sum(layers[-1].probabilities) == pytest.approx(layers[-1].survival)


@every_protocol
def test_the_details_of_a_refusal(cluster: Cluster, call: Protocol) -> None:
    off_the_board = pb.FindPathRequest(start=A1, target=pb.Square(name="Z9"))
    for request, field in [(off_the_board, b"target"), (walk(-1), b"steps")]:
        with pytest.raises(Failure, match="INVALID_ARGUMENT") as refusal:
            next(call(cluster, request, TIMEOUT))
        assert all(it in refusal.value.details for it in [b"BadRequest", b"INVALID_FIELD", field])


@every_protocol
def test_a_deadline(cluster: Cluster, call: Protocol) -> None:
    slow = pb.StreamLayersRequest(board=pb.Board(size=100), start=A1, steps=5_000, exact=True)
    slow.stride, slow.window.rows, slow.window.columns = 5_000, 1, 1
    for request in [HEAVY, slow]:
        with pytest.raises(Failure, match="DEADLINE_EXCEEDED"):
            list(call(cluster, request, 0.3))
        wait_for_rest(cluster)


@every_protocol
def test_cancelling(cluster: Cluster, call: Protocol) -> None:
    stream = call(cluster, LONG, 3600)
    next(stream)
    cluster.busy_with("StreamLayers")
    stream.close()
    wait_for_rest(cluster)


def test_a_drain(cluster: Cluster) -> None:
    streams = [call(cluster, walk(500), TIMEOUT) for call in PROTOCOLS]
    assert [next(it).step for it in streams] == [0] * len(streams)
    assert cluster.metric("knight_open_calls", "StreamLayers") == len(streams)
    for replica in cluster.replicas:
        replica.process.terminate()
    wait_for("the ports to close", lambda: not any(it.is_open() for it in cluster.replicas))
    assert [sum(1 for _ in it) for it in streams] == [500] * len(streams)
    for replica in cluster.replicas:
        assert replica.process.wait(TIMEOUT) == 0


def test_a_paused_reader(tmp_path: Path) -> None:
    """They all pause together, for longer than the stall timeout, while other clients call."""
    with ExitStack() as stack:
        clusters = [stack.enter_context(behind(proxy, tmp_path)) for proxy in PROXIES]
        streams = [call(it, LONG, 3600) for it in clusters for call in PROTOCOLS]
        # Where calls share a connection, the promise is for a reader that is alone.
        sharing = stack.enter_context(behind(plain_envoy, tmp_path))
        streams.append(over_grpc(sharing, LONG, 3600))
        for stream in streams:
            next(stream)
        for _ in range(12):
            time.sleep(3)
            for cluster in [*clusters, sharing]:
                for call in PROTOCOLS:
                    assert next(call(cluster, SMALL_PATH, 10)).moves == 6
        for stream in streams:
            assert [it.step for it in islice(stream, 400)] == list(range(1, 401))
        for cluster in clusters:
            assert cluster.metric("knight_open_calls", "StreamLayers") == len(PROTOCOLS)
        assert sharing.metric("knight_open_calls", "StreamLayers") == 1
