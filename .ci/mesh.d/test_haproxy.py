"""Two replicas behind the HAProxy configuration that is shipped."""

import os
import subprocess
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import grpc
import pytest
from knight.v1 import knight_pb2 as pb

from replica import (
    A1,
    DEPLOY,
    HEAVY,
    KNIGHT,
    PATIENCE,
    UNLIMITED,
    Client,
    Replica,
    free_port,
    is_listening,
    running,
    status_of,
    wait_for,
)

STARTED = "grpc_server_call_started_total"


@dataclass
class Cluster:
    address: str
    replicas: list[Replica]

    def busy_with(self, rpc: str) -> Replica:
        """Waits for one replica to have a call to `rpc` open."""

        def busy() -> list[Replica]:
            return [it for it in self.replicas if it.metric("knight_open_calls", rpc)]

        wait_for(f"a call to {rpc}", busy)
        (replica,) = busy()
        return replica


@pytest.fixture
def cluster() -> Iterator[Cluster]:
    flags = [UNLIMITED, "--shutdown-delay=2s"]
    with Replica(*flags) as one, Replica(*flags) as two:
        port = free_port()
        addresses = {"PROXY_LISTEN": f"127.0.0.1:{port}"}
        for name, replica in [("REPLICA_1", one), ("REPLICA_2", two)]:
            addresses |= {name: replica.address, f"{name}_METRICS_PORT": str(replica.metrics_port)}
        command = ["haproxy", "-q", "-db", "-f", str(DEPLOY / "haproxy.cfg")]
        with running(command, env=os.environ | addresses):
            wait_for("HAProxy to listen", lambda: is_listening(port))
            yield Cluster(addresses["PROXY_LISTEN"], [one, two])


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
            statuses[status_of(client.find_small_path if count % 20 else read_stream)] += 1
        raise AssertionError("the load ran out before the restart was over")

    def wait_for_traffic(replica: Replica) -> None:
        wait_for("calls to reach a replica", lambda: replica.metric(STARTED) >= 200)

    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(load) for _ in range(4)]
        try:
            for replica in cluster.replicas:
                wait_for_traffic(replica)
                replica.process.terminate()
                assert replica.process.wait(PATIENCE) == 0
                replica.start()
                wait_for_traffic(replica)
        finally:
            rolled.set()
        statuses = sum((it.result() for it in loads), Counter[grpc.StatusCode]())
    print(statuses)
    assert statuses.keys() == {grpc.StatusCode.OK}
    assert statuses.total() >= 10_000


def test_a_stream_whose_replica_is_killed_resumes_with_the_same_bytes(cluster: Cluster) -> None:
    client = Client(cluster.address)
    # Too much for the buffers on the way, so the replica is still sending when it is killed.
    request = pb.StreamLayersRequest(board=pb.Board(size=200), start=A1, steps=500)
    expected = list(Client(cluster.replicas[0].address).layers(request))
    cluster.replicas[0].wait_for_rest()

    stream = client.layers(request)
    received = list(islice(stream, 10))
    cluster.busy_with("StreamLayers").process.kill()
    assert status_of(lambda: received.extend(stream)) != grpc.StatusCode.OK
    assert len(received) < len(expected)

    request.first_step = pb.StreamLayersResponse.FromString(received[-1]).step + 1
    received.extend(client.layers(request))
    is_same = received == expected
    assert is_same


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
