"""Throwaway certificates, made with OpenSSL as an operator would make them."""

import subprocess
from pathlib import Path

LOOPBACK = "-addext subjectAltName=IP:127.0.0.1"
NEW_KEY = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"


class Certificates:
    """An authority, `ca`, and a `server` and a `client` that it signed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.certify("ca")
        for name in ["server", "client"]:
            leaf = f"-addext basicConstraints=CA:FALSE {LOOPBACK}"
            self.certify(name, f"-CA ca.pem -CAkey ca.key {leaf}")

    def openssl(self, arguments: str) -> None:
        command = ["openssl", *arguments.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def certify(self, name: str, options: str = "") -> None:
        files = f"-subj /CN={name} -out {name}.pem -keyout {name}.key"
        self.openssl(f"req -x509 -days 1 {NEW_KEY} {files} {options}")

    def read(self, file: str) -> bytes:
        return (self.folder / file).read_bytes()

    def flags(self, name: str = "server") -> list[str]:
        return [f"--tls-cert={self.folder / name}.pem", f"--tls-key={self.folder / name}.key"]
