"""Reads a stream to its end, even if a server or a proxy breaks it off."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import cast

import grpc

from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub

RETRIES = 8

# What clients make of a stream that was reset, by a proxy that lost its replica for instance.
RESET = {grpc.StatusCode.UNKNOWN, grpc.StatusCode.INTERNAL, grpc.StatusCode.CANCELLED}


def retry_delay(error: grpc.RpcError, failures: int) -> float | None:
    """Give the seconds to wait before another try, or None if it would not help."""
    # The type stubs do not know that these are pairs.
    trailers = dict(cast(Iterable[tuple[str, str]], error.trailing_metadata() or ()))
    # The service's own errors always carry details.
    was_reset = error.code() in RESET and "grpc-status-details-bin" not in trailers
    if failures == RETRIES or not (was_reset or error.code() == grpc.StatusCode.UNAVAILABLE):
        return None
    return max(0.1 * 2.0**failures, int(trailers.get("grpc-retry-pushback-ms", 0)) / 1000)


def layers(
    stub: KnightServiceStub, request: pb.StreamLayersRequest
) -> Iterator[pb.StreamLayersResponse]:
    """Yield each layer once, asking for the rest if the stream breaks."""
    rest = pb.StreamLayersRequest()
    rest.CopyFrom(request)
    failures = 0
    while True:
        try:
            for layer in stub.StreamLayers(rest):
                rest.first_step, failures = layer.step + 1, 0
                yield layer
            return
        except grpc.RpcError as error:
            delay = retry_delay(error, failures)
            if delay is None:
                raise
            print(f"{error.code().name}; resuming at step {rest.first_step}", file=sys.stderr)
            time.sleep(delay)
            failures += 1
