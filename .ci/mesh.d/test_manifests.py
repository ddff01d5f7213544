"""The Kubernetes manifests, against a real API server. It has no nodes, so no pod runs."""

import json
import re
import secrets
import subprocess
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from pathlib import Path

import pytest

from certificates import Certificates
from replica import DEPLOY, KNIGHT, TIMEOUT, free_port, running, serve, wait_for

Kubectl = Callable[..., "subprocess.CompletedProcess[str]"]

BASE = {"Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"}


@pytest.mark.parametrize(
    ("folder", "more_kinds"),
    [
        ("kubernetes", set()),
        ("istio", {"VirtualService", "DestinationRule", "Sidecar"}),
        ("linkerd", {"GRPCRoute", "HTTPRoute"}),
    ],
)
def test_manifests_build_and_set_only_real_variables(folder: str, more_kinds: set[str]) -> None:
    built = subprocess.check_output(["kustomize", "build", DEPLOY / folder], text=True)
    assert set(re.findall(r"^kind: (\w+)", built, re.MULTILINE)) == BASE | more_kinds

    def variables(text: str) -> set[str]:
        return set(re.findall(r"KNIGHT_\w+", text))

    used = variables(built + (DEPLOY / "Dockerfile").read_text())
    assert (
        set() < used <= variables(subprocess.check_output([KNIGHT, "serve", "--help"], text=True))
    )


def test_the_manifests_ask_for_an_image_of_this_version() -> None:
    image = "knight-service:" + subprocess.check_output([KNIGHT, "--version"], text=True).split()[1]
    built = subprocess.check_output(["kustomize", "build", DEPLOY / "kubernetes"], text=True)
    for text in [built, (DEPLOY / "Dockerfile").read_text()]:
        assert re.findall(r"knight-service:\S+", text) == [image]


@pytest.fixture
def kubectl(tmp_path: Path) -> Iterator[Kubectl]:
    """Starts etcd and an API server on loopback."""
    Certificates(tmp_path)
    token = secrets.token_hex()
    (tmp_path / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    store, peers, port = (
        f"http://127.0.0.1:{free_port()}",
        f"http://127.0.0.1:{free_port()}",
        free_port(),
    )
    etcd = f"""etcd --data-dir=etcd --unsafe-no-fsync --listen-client-urls={store}
        --advertise-client-urls={store} --listen-peer-urls={peers}
        --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"""
    api_server = f"""kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1
        --advertise-address=127.0.0.1 --secure-port={port} --endpoint-reconciler-type=none
        --tls-cert-file=server.pem --tls-private-key-file=server.key --token-auth-file=tokens.csv
        --service-account-key-file=client.pem --service-account-signing-key-file=client.key
        --service-account-issuer=test --service-cluster-ip-range=10.0.0.0/24"""
    client = f"""kubectl --kubeconfig=/dev/null --cache-dir=cache --token={token}
        --server=https://127.0.0.1:{port} --certificate-authority=ca.pem --warnings-as-errors"""

    def run(*arguments: str, stdin: str = "") -> "subprocess.CompletedProcess[str]":
        command = [*client.split(), *arguments]
        return subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, text=True)

    with (
        (tmp_path / "log").open("w") as log,
        running(etcd.split(), cwd=tmp_path, stderr=log),
        running(api_server.split(), cwd=tmp_path, stderr=log),
    ):
        wait_for("the API server", lambda: run("get", "namespace", "default").returncode == 0)
        yield run


def test_an_api_server_takes_the_base_manifests(kubectl: Kubectl) -> None:
    restricted = "pod-security.kubernetes.io/warn=restricted"
    kubectl("label", "namespace", "default", restricted).check_returncode()
    applied = kubectl("apply", "--validate=strict", "-k", str(DEPLOY / "kubernetes"))
    assert applied.returncode == 0, applied.stderr

    stored = kubectl("get", ",".join(BASE), "-l", "app.kubernetes.io/name=knight", "-o", "json")
    specs = {
        (it["kind"], it["metadata"]["name"]): it["spec"]
        for it in json.loads(stored.stdout)["items"]
    }
    assert specs.keys() == {(kind, "knight") for kind in BASE} | {("Service", "knight-headless")}
    pod = specs["Deployment", "knight"]["template"]
    for service in ["knight", "knight-headless"]:
        assert specs["Service", service]["selector"] == pod["metadata"]["labels"]
    (metric,) = specs["HorizontalPodAutoscaler", "knight"]["metrics"]
    assert metric["containerResource"]["container"] == pod["spec"]["containers"][0]["name"]
    with serve() as replica:
        for probe in ["readinessProbe", "livenessProbe"]:
            connection = HTTPConnection("127.0.0.1", replica.metrics_port, timeout=TIMEOUT)
            connection.request("GET", pod["spec"]["containers"][0][probe]["httpGet"]["path"])
            assert connection.getresponse().status == 200

    # The same checks refuse an unknown field, and a pod that could run as root.
    built = subprocess.check_output(["kustomize", "build", DEPLOY / "kubernetes"], text=True)
    for flaw, complaint in [
        ("runAsNoRoot: true", "unknown field"),
        ("runAsNonRoot: false", "PodSecurity"),
    ]:
        flawed = built.replace("runAsNonRoot: true", flaw)
        refused = kubectl("apply", "--dry-run=server", "--validate=strict", "-f-", stdin=flawed)
        assert (refused.returncode, complaint in refused.stderr) == (1, True), refused.stderr
