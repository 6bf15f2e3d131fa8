"""Starts `retone serve` on a free port of loopback."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

KEY = "a-key-for-the-tests"


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str
    http: httpx.Client

    def post(self, route, **body):
        return self.http.post(f"/v1/{route}", json=body)

    def waiting(self, lane):
        gauge = rf'retone_waiting_requests{{lane="{lane}"}} (\S+)'
        return float(re.search(gauge, self.http.get("/metrics").text)[1])


def until(condition):
    deadline = time.monotonic() + 600  # the first start converts the models
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@contextmanager
def serving(folder, *options, key=None):
    log = folder / "server.log"
    environment = {name: value for name, value in os.environ.items() if name != "RETONE_API_KEY"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "retone", "serve", "--port", "0", *options],
            stdout=output,
            stderr=output,
            env=environment | ({"RETONE_API_KEY": key} if key else {}),
        )

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"serving at (\S+)\n", log.read_text())

    try:
        url = until(address)[1]
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
            yield Server(process, log, url, http)
    finally:
        process.kill()
        process.wait()
