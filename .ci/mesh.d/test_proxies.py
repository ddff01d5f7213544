"""The server and its clients behind HAProxy, nginx, Envoy and Consul Connect."""

import subprocess
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import grpc
import pytest
from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub
from resume import layers

from cluster import Cluster, behind, consul, envoy, haproxy, nginx, two_envoys
from replica import (
    A1,
    HEAVY,
    KNIGHT,
    TIMEOUT,
    Client,
    Replica,
    running,
    status_of,
    wait_for,
)

STARTED = "grpc_server_call_started_total"


@pytest.fixture(params=[haproxy, nginx, envoy, two_envoys, consul])
def cluster(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[Cluster]:
    with behind(request.param, tmp_path) as cluster:
        yield cluster


# nginx has no readiness checks.
@pytest.mark.parametrize("cluster", [haproxy, envoy, two_envoys, consul], indirect=True)
def test_a_rolling_restart_under_load_fails_no_call(cluster: Cluster) -> None:
    rolled = threading.Event()
    stream = pb.StreamLayersRequest(board=pb.Board(size=50), start=A1, steps=20)

    def load() -> Counter[grpc.StatusCode]:
        client = Client(cluster.address)

        def read_stream() -> None:
            assert len(list(client.layers(stream))) == 21

        statuses: Counter[grpc.StatusCode] = Counter()
        for count in range(100_000):
            if rolled.is_set() and count >= 2_500:
                return statuses
            if count % 100 == 0:
                # Consul's proxy balances connections, so only new ones reach a new replica.
                client = Client(cluster.address)
            statuses[status_of(client.find_small_path if count % 20 else read_stream)] += 1
        raise AssertionError("the load ran out before the restart was over")

    def wait_for_traffic(replica: Replica) -> None:
        wait_for("calls to reach a replica", lambda: replica.metric(STARTED, "FindPath") >= 200)

    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(load) for _ in range(4)]
        try:
            for replica in cluster.replicas:
                wait_for_traffic(replica)
                replica.process.terminate()
                assert replica.process.wait(TIMEOUT) == 0
                replica.start()
                wait_for_traffic(replica)
        finally:
            rolled.set()
        statuses = sum((it.result() for it in loads), Counter[grpc.StatusCode]())
    print(statuses)
    assert statuses.keys() == {grpc.StatusCode.OK}
    assert statuses.total() >= 10_000


def test_the_python_example_resumes_a_stream_whose_replica_is_killed(
    cluster: Cluster, capsys: pytest.CaptureFixture[str]
) -> None:
    # Too much for the buffers on the way, so the replica is still sending when it is killed.
    request = pb.StreamLayersRequest(board=pb.Board(size=200), start=A1, steps=500)
    expected = list(Client(cluster.replicas[0].address).layers(request))
    cluster.replicas[0].wait_for_rest()

    stub = KnightServiceStub(Client(cluster.address).channel)
    stream = (layer.SerializeToString() for layer in layers(stub, request))
    received = list(islice(stream, 10))
    cluster.busy_with("StreamLayers").process.kill()
    is_same = received + list(stream) == expected
    resumptions = capsys.readouterr().err
    print(resumptions)
    assert (is_same, "resuming at step" in resumptions) == (True, True)

    request.steps = -1
    assert status_of(lambda: next(layers(stub, request))) == grpc.StatusCode.INVALID_ARGUMENT
    assert capsys.readouterr().err == ""


def test_large_requests_get_the_replicas_own_answer(cluster: Cluster) -> None:
    client = Client(cluster.address)
    queries = [pb.Query(start=A1, target=pb.Square(name="H8"))] * 100_000
    answer = client.unary("BatchFindPaths")(pb.BatchFindPathsRequest(queries=queries))
    assert len(pb.BatchFindPathsResponse.FromString(answer).results) == len(queries)

    refusals = {status_of(lambda: client.unary("FindPath")(bytes(5_000_000))) for _ in range(20)}
    assert refusals == {grpc.StatusCode.RESOURCE_EXHAUSTED}


def test_the_command_line_resumes_by_itself(cluster: Cluster) -> None:
    walk = [KNIGHT, "walk", "A1", "--size=100", "--steps=600", "--json"]
    expected = subprocess.run(walk, capture_output=True, check=True).stdout
    with running([*walk, f"--server=http://{cluster.address}"], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        first_line = process.stdout.readline()
        killed = cluster.busy_with("StreamLayers")
        killed.process.kill()
        is_same = first_line + process.stdout.read() == expected
        assert (process.wait(), is_same) == (0, True)
    (other,) = (it for it in cluster.replicas if it is not killed)
    assert other.metric("knight_layers_sent_total") > 0


def test_a_cancel_passes_through_the_proxy(cluster: Cluster) -> None:
    call = Client(cluster.address).unary("ComputeSurvival").future(HEAVY)
    replica = cluster.busy_with("ComputeSurvival")
    call.cancel()
    replica.wait_for_rest()
    ended = "grpc_server_call_duration_seconds_count"
    assert replica.metric(ended, 'ComputeSurvival",grpc_status="CANCELLED') == 1


@pytest.mark.parametrize("cluster", [consul], indirect=True)
def test_the_mesh_follows_health_and_intentions(cluster: Cluster) -> None:
    cluster.replicas[0].process.terminate()
    wait_for("the health check to fail", lambda: cluster.healthy_in_mesh() == 1)
    for _ in range(10):
        Client(cluster.address).find_small_path()

    denial = {"SourceName": "knight-client", "DestinationName": "knight", "Action": "deny"}
    cluster.ask_agent("connect/intentions", denial | {"SourceType": "consul"})

    def is_denied() -> bool:
        return status_of(Client(cluster.address).find_small_path) == grpc.StatusCode.UNAVAILABLE

    wait_for("the intention to hold", is_denied)
    started = cluster.replicas[1].metric(STARTED, "FindPath")
    assert all(is_denied() for _ in range(5))
    assert cluster.replicas[1].metric(STARTED, "FindPath") == started
