"""One client for each protocol, all of one shape: a call is an iterator of responses."""

import base64
import json
import struct
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf import json_format
from knight.v1 import knight_pb2 as pb

from cluster import Cluster
from replica import Client

Responses = Generator[Any, None, None]
# Takes the request and a deadline in seconds. Closing the generator cancels the call.
Protocol = Callable[[Cluster, Any, float], Responses]

CODES = {code.value[0]: code.name for code in grpc.StatusCode}


class Failure(Exception):
    def __init__(self, code: str, message: str, details: bytes) -> None:
        super().__init__(code, message)
        self.code, self.details = code, details


def names(request: Any) -> tuple[str, Any]:
    """The path of a request's RPC, and the class of its responses."""
    rpc = request.DESCRIPTOR.name.removesuffix("Request")
    return f"/knight.v1.KnightService/{rpc}", getattr(pb, f"{rpc}Response")


def over_grpc(cluster: Cluster, request: Any, seconds: float) -> Responses:
    path, response = names(request)
    with Client(cluster.address).channel as channel:
        # On the wire, a unary call is a stream of one response.
        method: Any = channel.unary_stream(
            path, type(request).SerializeToString, response.FromString
        )
        call = method(request, timeout=seconds)
        try:
            for message in call:
                assert "knight-version" in dict(call.initial_metadata())
                yield message
        except grpc.RpcError:
            details = dict(call.trailing_metadata()).get("grpc-status-details-bin", b"")
            raise Failure(call.code().name, call.details(), details) from None


def post(
    connection: HTTPConnection, path: str, body: bytes, headers: dict[str, str]
) -> HTTPResponse:
    connection.request("POST", path, body, headers)
    reply = connection.getresponse()
    assert reply.headers["knight-version"], f"{reply.status} is not from a replica"
    return reply


def connect(cluster: Cluster) -> "closing[HTTPConnection]":
    return closing(HTTPConnection("127.0.0.1", cluster.http_port, timeout=120))


def framed(request: Any) -> bytes:
    return struct.pack(">BI", 0, request.ByteSize()) + bytes(request.SerializeToString())


def frames(reply: HTTPResponse) -> Iterator[tuple[int, bytes]]:
    while header := reply.read(5):
        flags, length = struct.unpack(">BI", header)
        yield flags, reply.read(length)


def decode(text: str) -> bytes:
    return base64.b64decode(text + "==")


def over_grpc_web(cluster: Cluster, request: Any, seconds: float) -> Responses:
    path, response = names(request)
    headers = {"Content-Type": "application/grpc-web", "grpc-timeout": f"{seconds * 1000:.0f}m"}
    with connect(cluster) as connection, post(connection, path, framed(request), headers) as reply:
        status = {name.lower(): value for name, value in reply.getheaders()}
        for flags, data in frames(reply):
            if flags:
                status = dict(line.split(":", 1) for line in data.decode().splitlines())
            else:
                yield response.FromString(data)
    if code := int(status["grpc-status"]):
        details = decode(status.get("grpc-status-details-bin", ""))
        raise Failure(CODES[code], unquote(status["grpc-message"]), details)


def connect_failure(error: Any) -> Failure:
    details = b"".join(it["type"].encode() + decode(it["value"]) for it in error["details"])
    return Failure(error["code"].upper(), error["message"], details)


def over_connect(cluster: Cluster, request: Any, seconds: float) -> Responses:
    path, response = names(request)
    streams = isinstance(request, pb.StreamLayersRequest)
    body = framed(request) if streams else request.SerializeToString()
    headers = {
        "Content-Type": "application/connect+proto" if streams else "application/proto",
        "Connect-Timeout-Ms": f"{seconds * 1000:.0f}",
    }
    with connect(cluster) as connection, post(connection, path, body, headers) as reply:
        if reply.status != 200:
            raise connect_failure(json.load(reply))
        for flags, data in frames(reply) if streams else [(0, reply.read())]:
            if not flags:
                yield response.FromString(data)
            elif error := json.loads(data).get("error"):
                raise connect_failure(error)


def over_json(cluster: Cluster, request: Any, seconds: float) -> Responses:
    path, response = names(request)
    body = json_format.MessageToJson(request).encode()
    headers = {"Content-Type": "application/json", "Connect-Timeout-Ms": f"{seconds * 1000:.0f}"}
    with connect(cluster) as connection, post(connection, path, body, headers) as reply:
        for fields in map(json.loads, reply):
            if reply.status != 200 or "error" in fields:
                raise connect_failure(fields.get("error", fields))
            # `ParseDict` takes a list number by number, which is slow.
            probabilities = fields.pop("probabilities", None)
            message = json_format.ParseDict(fields, response())
            if probabilities:
                message.probabilities.extend(probabilities)
            yield message


PROTOCOLS: list[Protocol] = [over_grpc, over_grpc_web, over_connect, over_json]
