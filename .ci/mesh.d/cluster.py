"""Two replicas behind a proxy or a mesh, with the configuration that is shipped."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from string import Template
from typing import Any
from uuid import uuid4

import grpc

from replica import (
    DEPLOY,
    TIMEOUT,
    Client,
    Replica,
    free_port,
    is_listening,
    running,
    serve,
    status_of,
    wait_for,
)

OK = grpc.StatusCode.OK


def moved(file: str, ports: dict[str, int]) -> str:
    """A shipped file with its ports replaced. Those not in `ports` get free ones, and are added."""
    return re.sub(
        r"\b((50|21)0\d\d|909\d)\b",
        lambda found: str(ports.setdefault(found[0], free_port())),
        (DEPLOY / file).read_text(),
    )


@dataclass
class Cluster:
    folder: Path
    stack: ExitStack
    replicas: list[Replica] = field(default_factory=list)
    # Where clients call by gRPC, and by HTTP/1.1.
    port: int = 0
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

    def metric(self, name: str, label: str = "") -> float:
        return sum(it.metric(name, label) for it in self.replicas)

    def start_replicas(self, file: str) -> str:
        """Moves a shipped file to free ports, runs the servers in its comment, and returns it."""
        ports: dict[str, int] = {}
        text = moved(file, ports)
        self.port = ports["50051"]
        self.http_port = ports.get("50080", self.port)
        log = self.stack.enter_context((self.folder / "replicas.log").open("a"))
        for flags in re.findall(r"^# +knight serve (.*) &$", text, re.MULTILINE):
            self.replicas.append(self.stack.enter_context(Replica(flags.split(), log)))
        return text

    def run(self, command: str, **options: Any) -> None:
        self.stack.enter_context(running(command.split(), cwd=self.folder, **options))

    def run_envoy(self, configuration: str) -> None:
        file = self.folder / f"envoy-{uuid4()}.yaml"
        file.write_text(configuration)
        # With one worker, all callers share its connections, as they do in a busy proxy.
        self.run(f"envoy -c {file} --concurrency 1 --disable-hot-restart --log-level error")

    def ask_agent(self, path: str, body: object = None) -> Any:
        connection = HTTPConnection("127.0.0.1", self.agent_port, timeout=TIMEOUT)
        connection.request(
            "POST" if body else "GET", f"/v1/{path}", json.dumps(body) if body else None
        )
        return json.load(connection.getresponse())

    def healthy_in_mesh(self) -> int:
        return len(self.ask_agent("health/connect/knight?passing"))


# Starts the replicas and what stands before them.
Proxy = Callable[[Cluster], None]


def direct(cluster: Cluster) -> None:
    cluster.replicas.append(cluster.stack.enter_context(serve()))
    cluster.port = cluster.http_port = cluster.replicas[0].port


def haproxy(cluster: Cluster) -> None:
    cluster.start_replicas("haproxy.cfg")
    addresses = {"PROXY_LISTEN": cluster.address}
    for name, replica in zip(["REPLICA_1", "REPLICA_2"], cluster.replicas, strict=True):
        addresses |= {name: replica.address, f"{name}_METRICS_PORT": str(replica.metrics_port)}
    (cluster.folder / "haproxy.cfg").write_text((DEPLOY / "haproxy.cfg").read_text())
    cluster.run("haproxy -q -db -f haproxy.cfg", env=os.environ | addresses)


def nginx(cluster: Cluster) -> None:
    site = cluster.start_replicas("nginx.conf")
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (cluster.folder / "nginx.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ access_log off; {temporary}\n{site}\n}}"
    )
    cluster.run(f"nginx -e stderr -p {cluster.folder} -c nginx.conf")


def envoy(cluster: Cluster) -> None:
    cluster.run_envoy(cluster.start_replicas("envoy.yaml"))


def two_envoys(cluster: Cluster) -> None:
    """As in a mesh, a call passes the caller's Envoy and then its replica's."""
    cluster.start_replicas("envoy.yaml")
    one, two = free_port(), free_port()
    for port, replica in zip([one, two], cluster.replicas, strict=True):
        ports = {"50051": port, "50061": replica.port, "50062": replica.port}
        cluster.run_envoy(moved("envoy.yaml", ports))
        wait_for_an_answer(port)
    cluster.run_envoy(moved("envoy.yaml", {"50051": cluster.port, "50061": one, "50062": two}))


def plain_envoy(cluster: Cluster) -> None:
    """One server and one Envoy, both in their defaults, so all calls share a connection."""
    direct(cluster)
    upstream, port = cluster.port, free_port()
    template = Template(Path(__file__).with_name("plain-envoy.yaml").read_text())
    cluster.run_envoy(template.substitute(port=port, upstream=upstream))
    cluster.port = cluster.http_port = port


def consul(cluster: Cluster) -> None:
    (cluster.folder / "services.hcl").write_text(cluster.start_replicas("consul/services.hcl"))
    cluster.agent_port = free_port()
    agent = f"""consul agent -dev -config-file=services.hcl -bind=127.0.0.1 -client=127.0.0.1
        -http-port={cluster.agent_port} -server-port={free_port()} -serf-lan-port={free_port()}
        -serf-wan-port=-1 -dns-port=-1 -grpc-port=-1"""
    cluster.run(agent, stdout=subprocess.DEVNULL)
    wait_for("the agent to listen", lambda: is_listening(cluster.agent_port))
    wait_for("the services", lambda: len(cluster.ask_agent("health/connect/knight")) == 2)
    for service in ["knight-1", "knight-2", "knight-client"]:
        sidecar = f"""consul connect proxy -sidecar-for={service}
            -http-addr=127.0.0.1:{cluster.agent_port}"""
        cluster.run(sidecar, stdout=subprocess.DEVNULL)
    wait_for("both replicas to be healthy", lambda: cluster.healthy_in_mesh() == 2)


def wait_for_an_answer(port: int) -> None:
    """A proxy may listen before it has its certificate, or has found its replicas."""
    wait_for("the proxy to listen", lambda: is_listening(port))
    address = f"127.0.0.1:{port}"
    wait_for("a first answer", lambda: status_of(Client(address).find_small_path) == OK)


@contextmanager
def behind(proxy: Proxy, folder: Path) -> Iterator[Cluster]:
    with ExitStack() as stack:
        cluster = Cluster(folder, stack)
        proxy(cluster)
        wait_for_an_answer(cluster.port)
        yield cluster
