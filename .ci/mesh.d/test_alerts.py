"""The alert rules that are shipped."""

import re
import subprocess
from pathlib import Path

import grpc
from knight.v1 import knight_pb2 as pb

from certificates import Certificates
from replica import A1, DEPLOY, Client, serve

FOLDER = DEPLOY / "prometheus"


def test_the_alerts_fire_when_they_should() -> None:
    subprocess.run(["promtool", "check", "rules", FOLDER / "alerts.yaml"], check=True)
    subprocess.run(["promtool", "test", "rules", FOLDER / "alerts-test.yaml"], check=True)


def test_the_alerts_name_metrics_that_the_server_has(tmp_path: Path) -> None:
    rules = (FOLDER / "alerts.yaml").read_text()
    used = set(re.findall(r"\b(?:knight|grpc_server)_\w+", rules))
    certificates = Certificates(tmp_path)
    with serve(*certificates.flags()) as replica:
        client = Client(replica.address, grpc.ssl_channel_credentials(certificates.read("ca.pem")))
        client.unary("MapDistances")(pb.MapDistancesRequest(board=pb.Board(size=200), start=A1))
        replica.wait_for_rest()
        page = replica.metrics()
    assert set() < used <= set(re.findall(r"^\w+", page, re.MULTILINE))
    subprocess.run(["promtool", "check", "metrics"], input=page.encode(), check=True)
