"""Driving a stock Firefox, through its own protocol, Marionette. Playwright needs a patched one."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
PATIENCE_SECONDS = 60


class Tab:
    def __init__(self, stream):
        self._stream = stream
        self._read()
        self._ask("NewSession", timeouts={"implicit": PATIENCE_SECONDS * 1000})

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def _ask(self, command, **values):
        message = json.dumps([0, 1, f"WebDriver:{command}", values]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result.get("value")

    def _element(self, selector):
        """It waits until there is one."""
        (key,) = self._ask("FindElement", using="css selector", value=selector).values()
        return key

    def open(self, address):
        self._ask("Navigate", url=address)

    def click(self, selector):
        self._ask("ElementClick", id=self._element(selector))

    def text(self, selector):
        return self._ask("GetElementProperty", id=self._element(selector), name="textContent")


@contextmanager
def firefox(profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE_SECONDS
            while not (port.exists() and port.read_text()) and time.monotonic() < deadline:
                time.sleep(0.1)
            link = socket.create_connection(("127.0.0.1", int(port.read_text())), 2 * PATIENCE_SECONDS)
            with link, link.makefile("rwb") as stream:
                yield Tab(stream)
        finally:
            process.kill()
