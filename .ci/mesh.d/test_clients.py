"""gRPC's own client, under mutual TLS and with the service config that is shipped."""

import subprocess
from pathlib import Path

import grpc
from knight.v1 import knight_pb2 as pb

from replica import A1, DEPLOY, HEAVY, UNLIMITED, Client, Replica, status_of, wait_for


def test_a_client_without_a_certificate_is_turned_away(tmp_path: Path) -> None:
    def certify(name: str, *options: str) -> None:
        request = "openssl req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        files = ["-subj", f"/CN={name}", "-out", f"{name}.pem", "-keyout", f"{name}.key"]
        command = [*request.split(), *files, *options]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    certify("ca")
    for name in ["server", "client"]:
        leaf = ["-addext", "basicConstraints=CA:FALSE", "-addext", "subjectAltName=IP:127.0.0.1"]
        certify(name, "-CA", "ca.pem", "-CAkey", "ca.key", *leaf)
    files = {"cert": "server.pem", "key": "server.key", "client-ca": "ca.pem"}
    ca, key, cert = ((tmp_path / it).read_bytes() for it in ["ca.pem", "client.key", "client.pem"])

    with Replica(*(f"--tls-{flag}={tmp_path / file}" for flag, file in files.items())) as replica:
        anonymous = Client(replica.address, grpc.ssl_channel_credentials(ca))
        assert status_of(anonymous.find_small_path) == grpc.StatusCode.UNAVAILABLE
        assert replica.metric("grpc_server_call_started_total") == 0
        Client(replica.address, grpc.ssl_channel_credentials(ca, key, cert)).find_small_path()


def test_the_service_config_retries_a_busy_server() -> None:
    with Replica(UNLIMITED, "--threads=1", "--max-queue=0") as replica:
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
