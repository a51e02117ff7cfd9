"""A browser and servers, for the tests of the web page."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if CHROMIUM is None:
    pytest.skip("Chromium is not on PATH", allow_module_level=True)
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

FLAGS = "gpu quic background-networking component-update sync".split()
PATIENCE_MS = 20_000


def write(root, files):
    root.mkdir(exist_ok=True)
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(textwrap.dedent(text).lstrip("\n"))
    return root


@contextmanager
def serving(folder, **settings):
    command = [sys.executable, "-P", "-m", "waybook", "-C", str(folder), "serve", "--port", "0"]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def plain_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WAYBOOK_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="module")
def driver():
    expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(driver):
    return driver.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{flag}" for flag in FLAGS])


@pytest.fixture
def page(browser):
    """A tab whose test fails on an error in the console, an alert, or a request to another origin."""
    page = browser.new_page(viewport={"width": 1300, "height": 800})
    page.set_default_timeout(PATIENCE_MS)
    faults, origins = [], set()

    def on_console(message):
        # Chromium logs each refusal of an operation, though the page deals with it.
        is_refusal = "/api/v1/" in message.location["url"] and re.search("40[0149]|503", message.text)
        if message.type in ("error", "warning") and not is_refusal:
            faults.append(message.text)

    page.on("console", on_console)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append("an alert"), dialog.dismiss()))
    page.on("request", lambda request: origins.add(request.url.split("/")[2]))
    yield page
    page.close()
    assert faults == [], faults
    assert len(origins) == 1


@pytest.fixture
def visit(page, server):
    def visit(view, **values):
        page.evaluate("document.querySelector('main')?.removeAttribute('aria-busy')")
        page.goto(f"{server}/#/{view}?{urlencode(values)}")
        page.wait_for_selector("main[aria-busy=false]")
        return page.locator("main")

    return visit


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def drawn(page, selector, expression):
    """A value of each element that cytoscape draws."""
    cy = "document.getElementById('stage')._cyreg.cy"
    return page.evaluate(f"{cy}.$({selector!r}).map((each) => {expression})")


def labels(page):
    return set(drawn(page, "node", "each.data('label')"))


def click_node(page, label):
    (spot,) = drawn(page, f'node[label = "{label}"]', "each.renderedPosition()")
    page.locator("#stage").click(position=spot)
