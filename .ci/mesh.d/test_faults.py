"""A peer that has died, and a system that allows few threads."""

import ctypes
import os
import shutil
import socket
import struct
import tempfile
from collections import Counter
from pathlib import Path

import grpc
from knight.v1 import knight_pb2 as pb

from replica import A1, KNIGHT, TIMEOUT, UNLIMITED, Client, Replica, wait_for

SO_ATTACH_FILTER = 26


def test_a_dead_peer_is_found() -> None:
    body = b'{"board": {"size": 100}, "start": {"name": "A1"}, "steps": 90000, "exact": true}'
    head = b"POST /knight.v1.KnightService/ComputeSurvival HTTP/1.1\r\nContent-Length: %d\r\n"
    with (
        Replica(UNLIMITED) as replica,
        socket.create_connection(("127.0.0.1", replica.port)) as peer,
    ):
        peer.sendall(head % len(body) + b"Content-Type: application/json\r\n\r\n" + body)
        wait_for("the call to run", lambda: replica.metric("knight_busy_threads"))
        # A filter of one instruction, "return 0", drops every packet that comes to this socket.
        drop_all = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))
        program = struct.pack("HP", 1, ctypes.addressof(drop_all))
        peer.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)
        replica.wait_for_rest()
        assert replica.metric("grpc_server_call_duration_seconds_count", "CANCELLED") == 1


def test_a_thread_that_cannot_start_loses_no_call() -> None:
    # The limit counts all the threads of a user, and does not bind root.
    if os.geteuid() == 0:
        user, others = ["setpriv", "--reuid=64999", "--regid=64999", "--clear-groups"], 0
    else:
        tasks = Path("/proc").glob("[0-9]*/task/*")
        user, others = [], sum(task.stat().st_uid == os.geteuid() for task in tasks) + 10
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        limit = f"--nproc={others + (os.cpu_count() or 1) + 12}"
        program = [*user, "prlimit", limit, shutil.copy(KNIGHT, folder)]
        with Replica("--threads=2", program=program) as replica:
            client = Client(replica.address)
            # Each is paused with its thread, once it proves long.
            board = pb.Board(size=400, blocked=[pb.Square(name="H8")])
            request = pb.ComputeSurvivalRequest(board=board, start=A1, steps=1_000)
            calls = [client.unary("ComputeSurvival").future(request, TIMEOUT) for _ in range(60)]
            calls += [
                client.unary("AnalyzeWalk").future(
                    pb.AnalyzeWalkRequest(board=board, start=A1), TIMEOUT
                )
                for _ in range(30)
            ]
            codes = Counter(call.code() for call in calls)
            assert codes.keys() == {grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE}, codes
            replica.wait_for_rest()
