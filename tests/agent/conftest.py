import pytest
from agent.scripted import PROVIDERS, serving


@pytest.fixture(params=PROVIDERS)
def scripted(request, monkeypatch):
    """The test runs once for each provider's protocol."""
    pytest.importorskip("pydantic_ai", reason="the agent extra is not installed")
    with serving(request.param, monkeypatch) as server:
        yield server


@pytest.fixture
def scripted_openai(monkeypatch):
    """For a test in which the protocol plays no part."""
    pytest.importorskip("pydantic_ai", reason="the agent extra is not installed")
    with serving("openai", monkeypatch) as server:
        yield server
