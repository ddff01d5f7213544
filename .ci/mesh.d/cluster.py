"""Two replicas behind a proxy, with the configuration that is shipped."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from replica import DEPLOY, UNLIMITED, Replica, free_port, is_listening, running, wait_for

Proxy = Callable[[str, list[Replica], Path], AbstractContextManager[object]]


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


def haproxy(address: str, replicas: list[Replica], _: Path) -> AbstractContextManager[object]:
    addresses = {"PROXY_LISTEN": address}
    for name, replica in zip(["REPLICA_1", "REPLICA_2"], replicas, strict=True):
        addresses |= {name: replica.address, f"{name}_METRICS_PORT": str(replica.metrics_port)}
    command = ["haproxy", "-q", "-db", "-f", str(DEPLOY / "haproxy.cfg")]
    return running(command, env=os.environ | addresses)


def nginx(address: str, replicas: list[Replica], folder: Path) -> AbstractContextManager[object]:
    moved = {"50051": address, "50061": replicas[0].address, "50062": replicas[1].address}
    site = (DEPLOY / "nginx.conf").read_text()
    site = re.sub(r"127\.0\.0\.1:(\d+)", lambda found: moved[found[1]], site)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ access_log off; {temporary}\n{site}\n}}"
    )
    return running(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"])


@contextmanager
def behind(proxy: Proxy, folder: Path) -> Iterator[Cluster]:
    flags = [UNLIMITED, "--shutdown-delay=2s"]
    with Replica(*flags) as one, Replica(*flags) as two:
        port = free_port()
        with proxy(f"127.0.0.1:{port}", [one, two], folder):
            wait_for("the proxy to listen", lambda: is_listening(port))
            yield Cluster(f"127.0.0.1:{port}", [one, two])
