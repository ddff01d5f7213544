"""gRPC's own client, under mutual TLS and with the service config that is shipped."""

import subprocess
from pathlib import Path

import grpc
import pytest
from knight.v1 import knight_pb2 as pb

from certificates import LOOPBACK, NEW_KEY, Certificates
from replica import A1, DEPLOY, HEAVY, KNIGHT, UNLIMITED, Client, Replica, status_of, wait_for


def test_a_client_without_a_certificate_is_turned_away(tmp_path: Path) -> None:
    certificates = Certificates(tmp_path)
    ca, key, cert = map(certificates.read, ["ca.pem", "client.key", "client.pem"])
    with Replica(*certificates.flags(), f"--tls-client-ca={tmp_path / 'ca.pem'}") as replica:
        anonymous = Client(replica.address, grpc.ssl_channel_credentials(ca))
        assert status_of(anonymous.find_small_path) == grpc.StatusCode.UNAVAILABLE
        assert replica.metric("grpc_server_call_started_total") == 0
        Client(replica.address, grpc.ssl_channel_credentials(ca, key, cert)).find_small_path()


def test_the_flaws_of_openssls_default_certificates_are_named(
    tmp_path: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    def error_of(*arguments: str) -> str:
        ended = subprocess.run([KNIGHT, *arguments], capture_output=True, text=True, timeout=60)
        assert ended.returncode != 0
        return ended.stderr

    certificates = Certificates(tmp_path)
    certificates.certify("self", LOOPBACK)
    with Replica(*certificates.flags("self")) as replica:
        trust = [f"--server=https://{replica.address}", f"--ca-cert={tmp_path / 'self.pem'}"]
        assert "CA:FALSE" in error_of("path", "A1", "B3", *trust)
    assert "CA:FALSE" in capfd.readouterr().err

    certificates.openssl(f"req {NEW_KEY} -subj /CN=old -keyout old.key -out old.csr")
    certificates.openssl("x509 -req -in old.csr -CA ca.pem -CAkey ca.key -out old.pem")
    assert "version 1" in error_of("serve", "--listen=:0", *certificates.flags("old"))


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
