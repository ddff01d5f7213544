"""gRPC's own client, under mutual TLS and with the service config that is shipped."""

from pathlib import Path

import grpc
from knight.v1 import knight_pb2 as pb

from certificates import Certificates
from replica import A1, DEPLOY, HEAVY, Client, serve, status_of, wait_for


def test_a_client_without_a_certificate_is_turned_away(tmp_path: Path) -> None:
    certificates = Certificates(tmp_path)
    ca, key, cert = map(certificates.read, ["ca.pem", "client.key", "client.pem"])
    with serve(*certificates.flags(), f"--tls-client-ca={tmp_path / 'ca.pem'}") as replica:
        anonymous = Client(replica.address, grpc.ssl_channel_credentials(ca))
        assert status_of(anonymous.find_small_path) == grpc.StatusCode.UNAVAILABLE
        assert replica.metric("grpc_server_call_started_total") == 0
        Client(replica.address, grpc.ssl_channel_credentials(ca, key, cert)).find_small_path()


def test_many_paused_streams_on_one_channel_hold_up_none_of_its_calls() -> None:
    with serve() as replica:
        client = Client(replica.address)
        request = pb.StreamLayersRequest(board=pb.Board(size=100), start=A1, steps=100)
        streams = [client.layers(request) for _ in range(80)]
        assert [sum(1 for _ in stream) for stream in reversed(streams)] == [101] * len(streams)


def test_the_service_config_retries_a_busy_server() -> None:
    with serve("--threads=1", "--max-queue=0") as replica:
        heavy = Client(replica.address).unary("ComputeSurvival").future(HEAVY)
        wait_for("the thread to be taken", lambda: replica.metric("knight_busy_threads"))

        client = Client(
            replica.address, service_config=(DEPLOY / "service-config.json").read_text()
        )
        request = pb.MapDistancesRequest(board=pb.Board(size=500), start=A1)
        call = client.unary("MapDistances").future(request)
        ended = "grpc_server_call_duration_seconds_count"
        wait_for("a refusal", lambda: replica.metric(ended, "UNAVAILABLE"))
        heavy.cancel()
        assert len(pb.MapDistancesResponse.FromString(call.result()).moves) == 500 * 500
