"""The real server as a process, and gRPC's own client for it."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import IO, Any, Self

import grpc
from knight.v1 import knight_pb2 as pb

KNIGHT = os.environ["KNIGHT"]
DEPLOY = Path(__file__).parents[2] / "deploy"
UNLIMITED = "--max-work=10000000000000000000"
ADDRESS_FLAGS = ["--listen", "--metrics-listen"]
# Seconds to wait for an event before calling the proof failed.
TIMEOUT = 60
# Each is given out once. They lie below those that Linux gives to outgoing connections, which could
# otherwise take one before its server starts, or while that restarts.
PORTS = iter(range(22_000, 32_000))

A1 = pb.Square(name="A1")
SMALL_PATH = pb.FindPathRequest(start=A1, target=pb.Square(name="H8"))
# It is nearly the most work that a server takes by default, and holds a compute thread for seconds.
HEAVY = pb.ComputeSurvivalRequest(board=pb.Board(size=100), start=A1, steps=5_000, exact=True)


def free_port() -> int:
    for port in PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def wait_for(what: str, has_happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not has_happened():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command: Sequence[str | Path], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs a program in a process group of its own, and kills the group afterwards."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class Replica:
    """A server with these flags and no others. It keeps its ports when it is started again."""

    def __init__(self, flags: Sequence[str], log: IO[str] | None = None) -> None:
        self.address, metrics = (flags[flags.index(it) + 1] for it in ADDRESS_FLAGS)
        self.port, self.metrics_port = (int(it.split(":")[1]) for it in [self.address, metrics])
        self.command, self.log = [KNIGHT, "serve", *flags], log
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, stderr=self.log)
        wait_for("the server to listen", lambda: is_listening(self.metrics_port))

    def is_open(self) -> bool:
        return is_listening(self.port)

    def metrics(self) -> str:
        connection = HTTPConnection("127.0.0.1", self.metrics_port, timeout=TIMEOUT)
        connection.request("GET", "/metrics", headers={"Connection": "close"})
        return connection.getresponse().read().decode()

    def metric(self, name: str, label: str = "") -> float:
        """The sum of a metric's series, or of those whose labels hold `label`."""
        samples = (line.rpartition(" ") for line in self.metrics().splitlines())
        return sum(
            float(value)
            for series, _, value in samples
            if series.partition("{")[0] == name and label in series
        )

    def wait_for_rest(self) -> None:
        held = ["open_calls", "queued_calls", "busy_threads", "memory_used_bytes"]
        wait_for(f"{held} to be 0", lambda: not any(self.metric(f"knight_{it}") for it in held))


def serve(*flags: str) -> Replica:
    """A quiet server on free ports."""
    addresses = [word for flag in ADDRESS_FLAGS for word in [flag, f"127.0.0.1:{free_port()}"]]
    return Replica([*addresses, "--log-level=warn", *flags])


class Client:
    """Takes messages and gives the bytes of responses. It retries only as a service config says."""

    def __init__(
        self,
        address: str,
        credentials: grpc.ChannelCredentials | None = None,
        service_config: str | None = None,
    ) -> None:
        options: list[tuple[str, int | str]] = [
            ("grpc.enable_http_proxy", 0),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.service_config", service_config)
            if service_config
            else ("grpc.enable_retries", 0),
        ]
        if credentials is None:
            self.channel = grpc.insecure_channel(address, options)
        else:
            self.channel = grpc.secure_channel(address, credentials, options)

    def unary(self, rpc: str) -> Any:
        return self.channel.unary_unary(f"/knight.v1.KnightService/{rpc}", serialize)

    def layers(self, request: pb.StreamLayersRequest, timeout: float = TIMEOUT) -> Any:
        call: Any = self.channel.unary_stream("/knight.v1.KnightService/StreamLayers", serialize)
        return call(request, timeout=timeout)

    def find_small_path(self) -> None:
        response = self.unary("FindPath")(SMALL_PATH, timeout=TIMEOUT)
        assert pb.FindPathResponse.FromString(response).moves == 6


def serialize(message: Any) -> bytes:
    """Bytes go as they are, so that a request can be malformed."""
    return message if isinstance(message, bytes) else bytes(message.SerializeToString())


def status_of(call: Callable[[], object]) -> grpc.StatusCode:
    try:
        call()
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK
