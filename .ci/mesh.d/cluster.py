"""Two replicas behind a proxy or a mesh, with the configuration that is shipped."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import grpc

from replica import (
    DEPLOY,
    TIMEOUT,
    UNLIMITED,
    Client,
    Replica,
    free_port,
    is_listening,
    running,
    status_of,
    wait_for,
)

OK = grpc.StatusCode.OK


@dataclass
class Cluster:
    replicas: list[Replica]
    folder: Path
    # Where clients call by gRPC, and by HTTP/1.1.
    port: int = field(default_factory=free_port)
    http_port: int = 0
    # The HTTP port of Consul's agent.
    agent_port: int = 0

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    def busy_with(self, rpc: str) -> Replica:
        """Waits for one replica to have a call to `rpc` open."""

        def busy() -> list[Replica]:
            return [it for it in self.replicas if it.metric("knight_open_calls", rpc)]

        wait_for(f"a call to {rpc}", busy)
        (replica,) = busy()
        return replica

    def moved(self, file: str) -> str:
        """A shipped file, with each of its ports moved to one of this cluster."""
        one, two = self.replicas
        ports = {"50051": self.port, "50080": self.http_port, "50061": one.port, "50062": two.port}
        return re.sub(
            r"\b(50|21)0\d\d\b",
            lambda found: str(ports.setdefault(found[0], free_port())),
            (DEPLOY / file).read_text(),
        )

    def ask_agent(self, path: str, body: object = None) -> Any:
        connection = HTTPConnection("127.0.0.1", self.agent_port, timeout=TIMEOUT)
        connection.request(
            "POST" if body else "GET", f"/v1/{path}", json.dumps(body) if body else None
        )
        return json.load(connection.getresponse())

    def healthy_in_mesh(self) -> int:
        return len(self.ask_agent("health/connect/knight?passing"))


Proxy = Callable[[Cluster], AbstractContextManager[object]]


@contextmanager
def direct(cluster: Cluster) -> Iterator[None]:
    cluster.port = cluster.http_port = cluster.replicas[0].port
    yield


def haproxy(cluster: Cluster) -> AbstractContextManager[object]:
    cluster.http_port = cluster.port
    addresses = {"PROXY_LISTEN": cluster.address}
    for name, replica in zip(["REPLICA_1", "REPLICA_2"], cluster.replicas, strict=True):
        addresses |= {name: replica.address, f"{name}_METRICS_PORT": str(replica.metrics_port)}
    command = ["haproxy", "-q", "-db", "-f", str(DEPLOY / "haproxy.cfg")]
    return running(command, env=os.environ | addresses)


def nginx(cluster: Cluster) -> AbstractContextManager[object]:
    cluster.http_port = free_port()
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    site = cluster.moved("nginx.conf")
    (cluster.folder / "nginx.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ access_log off; {temporary}\n{site}\n}}"
    )
    return running(["nginx", "-e", "stderr", "-p", cluster.folder, "-c", "nginx.conf"])


@contextmanager
def consul(cluster: Cluster) -> Iterator[None]:
    cluster.http_port, cluster.agent_port = cluster.port, free_port()
    services = cluster.folder / "services.hcl"
    services.write_text(cluster.moved("consul/services.hcl"))
    agent = f"""consul agent -dev -config-file={services} -bind=127.0.0.1 -client=127.0.0.1
        -http-port={cluster.agent_port} -server-port={free_port()} -serf-lan-port={free_port()}
        -serf-wan-port=-1 -dns-port=-1 -grpc-port=-1"""
    with ExitStack() as stack:
        stack.enter_context(running(agent.split(), stdout=subprocess.DEVNULL))
        wait_for("the agent to listen", lambda: is_listening(cluster.agent_port))
        wait_for("the services", lambda: len(cluster.ask_agent("health/connect/knight")) == 2)
        for service in ["knight-1", "knight-2", "knight-client"]:
            sidecar = f"""consul connect proxy -sidecar-for={service}
                -http-addr=127.0.0.1:{cluster.agent_port}"""
            stack.enter_context(running(sidecar.split(), stdout=subprocess.DEVNULL))
        wait_for("both replicas to be healthy", lambda: cluster.healthy_in_mesh() == 2)
        # A sidecar listens before it has its certificate.
        wait_for("a first answer", lambda: status_of(Client(cluster.address).find_small_path) == OK)
        yield


@contextmanager
def behind(proxy: Proxy, folder: Path) -> Iterator[Cluster]:
    flags = [UNLIMITED, "--shutdown-delay=2s", "--grpc-web-origins=*"]
    with Replica(*flags) as one, Replica(*flags) as two:
        cluster = Cluster([one, two], folder)
        with proxy(cluster):
            wait_for("the proxy to listen", lambda: is_listening(cluster.port))
            yield cluster
