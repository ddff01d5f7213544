"""Kills a real server in the middle of a stream. $KNIGHT names the binary."""

import os
import re
import subprocess
import unittest
from itertools import islice

import grpc

from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub
from resume import layers


class Resume(unittest.TestCase):
    def serve(self, address: str) -> tuple[subprocess.Popen[str], str]:
        command = [os.environ["KNIGHT"], "serve", "--listen", address]
        server = self.enterContext(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        for line in server.stderr or []:
            if found := re.search(r"listening on (\S+)", line):
                return server, found[1]
        self.fail("the server did not start")

    def test_a_stream_outlives_its_server(self) -> None:
        # 200 MB of layers, far more than can be in flight when the server dies.
        request = pb.StreamLayersRequest(
            board=pb.Board(size=250), start=pb.Square(name="A1"), steps=400
        )
        server, address = self.serve("127.0.0.1:0")
        stub = KnightServiceStub(self.enterContext(grpc.insecure_channel(address)))
        whole = [hash(layer.SerializeToString()) for layer in stub.StreamLayers(request)]

        stream = (hash(layer.SerializeToString()) for layer in layers(stub, request))
        before = list(islice(stream, 3))
        server.kill()
        server.wait()
        self.serve(address)
        self.assertEqual(before + list(stream), whole)
