"""A real `waybook serve` on a free loopback port, and a plain client for it."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager, closing, contextmanager
from typing import NamedTuple

COMMAND = [sys.executable, "-P", "-m", "waybook", "serve"]


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    data: bytes

    @property
    def json(self):
        assert self.headers["content-type"] == "application/json"
        return json.loads(self.data)

    @property
    def failure(self):
        return self.status, self.json["error"]["code"]

    @property
    def message(self):
        return self.json["error"]["message"]


class Served:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().removeprefix("Serving on ").strip()
        assert self.url, process.stderr.read()
        self.port = int(self.url.rpartition(":")[2])

    def send(self, method, path, body=None, token=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if token is not None:
            headers["Authorization"] = f"Bearer {token}"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def call(self, tool, body=None, **options):
        return self.send("POST", f"/api/v1/tools/{tool}", body, **options)

    @asynccontextmanager
    async def mcp(self, token=None):
        import httpx2
        from mcp import ClientSession
        from mcp.client.streamable_http import streamable_http_client

        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as client,
            streamable_http_client(f"{self.url}/mcp", http_client=client) as streams,
            ClientSession(*streams) as session,
        ):
            await session.initialize()
            yield session


@contextmanager
def served(folder, *options, **settings):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("WAYBOOK_")}
    environment |= {f"WAYBOOK_{name.upper()}": str(value) for name, value in settings.items()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([*COMMAND, "--port", "0", *options], cwd=folder, env=environment, **pipes)
    try:
        yield Served(process)
    finally:
        process.terminate()
        try:
            log = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert "Traceback" not in log, log
