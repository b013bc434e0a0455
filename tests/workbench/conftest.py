"""Every test here also fails on a script error, a breach of the policy, or a request to another host."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.needs import need
from tests.workbench.awkward import write_awkward
from tests.workbench.chromium import chromium, find_chromium

_PATIENCE_MS = 120_000
expect.set_options(timeout=_PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium(need(find_chromium(), "Chromium")) as launched:
        yield launched


@pytest.fixture
def stranger(browser, server):
    """A page that has not signed in."""
    faults = []

    def on_console(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def on_request(request):
        if not request.url.startswith((server.url, "blob:", "file:")) or request.url.endswith("/planted"):
            faults.append(request.url)

    with browser.new_context(base_url=server.url, reduced_motion="reduce") as context:
        context.set_default_timeout(_PATIENCE_MS)
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def page(stranger, server):
    stranger.goto(f"/#key={server.key}")
    expect(stranger.get_by_role("heading", level=1)).to_be_visible()
    return stranger


@pytest.fixture(scope="session")
def corpus(client, tmp_path_factory):
    file = write_awkward(tmp_path_factory.mktemp("awkward") / "awkward.jsonl")
    created = client.corpora.create(f"awkward-{uuid.uuid4().hex[:8]}", [file], language="en")
    created.build().wait(300)
    return created


@pytest.fixture
def drugs(corpus, name):
    created = corpus.sets.create(name, ["cocaine", "heroin"])
    yield created
    created.delete()
