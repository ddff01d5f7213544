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

    def certify(self, name: str, options: str = "") -> None:
        files = f"-subj /CN={name} -out {name}.pem -keyout {name}.key"
        command = f"openssl req -x509 -days 1 {NEW_KEY} {files} {options}"
        subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)

    def read(self, file: str) -> bytes:
        return (self.folder / file).read_bytes()

    def flags(self) -> list[str]:
        return [f"--tls-cert={self.folder}/server.pem", f"--tls-key={self.folder}/server.key"]
