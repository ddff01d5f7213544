"""A page in headless Chromium reads a stream over gRPC-Web, if its origin is allowed."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from urllib.parse import urlencode

import pytest
from knight.v1 import knight_pb2 as pb

from replica import A1, TIMEOUT, running, serve

REQUEST = pb.StreamLayersRequest(board=pb.Board(size=3), start=A1, steps=3)
CHROMIUM = [
    "chromium",
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    # Chromium will not start as root with its sandbox on.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("localhost", {"survivals": [1, 1 / 4, 1 / 16, 1 / 64], "trailers": "grpc-status:0"}),
        ("127.0.0.1", {"error": "TypeError"}),
    ],
    ids=["allowed", "other origin"],
)
def test_a_page_reads_a_stream(host: str, expected: object, tmp_path: Path) -> None:
    reports: Queue[object] = Queue()

    class Site(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response_only(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(Path(__file__).with_name("page.html").read_bytes())

        def do_POST(self) -> None:
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Site) as site,
        serve(f"--grpc-web-origins=http://localhost:{site.server_port}") as replica,
    ):
        threading.Thread(target=site.serve_forever, daemon=True).start()
        query = urlencode({"server": replica.address, "request": REQUEST.SerializeToString().hex()})
        page = f"http://{host}:{site.server_port}/?{query}"
        with running([*CHROMIUM, f"--user-data-dir={tmp_path}", page], stderr=subprocess.DEVNULL):
            report = reports.get(timeout=TIMEOUT)
        site.shutdown()
    assert report == expected
