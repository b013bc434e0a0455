"""What must hold for every view."""

import json
import runpy
import shutil
import subprocess
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.needs import need
from tests.workbench.awkward import MARKUP, ODD_ID

QUOTES = 'it\'s "$(touch planted)" `touch planted` \\'
# Those whose code leaves the shared corpus's documents alone.
VIEWS = [
    "/documents",
    f"/documents?id={quote(ODD_ID)}",
    "/phrases",
    f"/concordance?term={quote(QUOTES)}",
    "/concordance?term=cocaine",
    f"/sets?seed={quote(QUOTES)}",
    *(f"/sets/viewed{tab}" for tab in ("", "/members", "/map", "/mentions", "/history")),
    "/relations",
    *(f"/relations/viewed{tab}" for tab in ("", "/mentions", "/pairs", "/judgements")),
    "/thesauri",
    "/thesauri/viewed",
    "/thesauri/viewed?word=cocaine",
]
_UNNAMED = """() => [...document.querySelectorAll("a, button, input:not([hidden]), select")]
    .filter((one) => !(one.ariaLabel || one.labels?.length || one.textContent.trim()))
    .map((one) => one.outerHTML)"""


@pytest.fixture(scope="module")
def filled(corpus):
    resources = [
        corpus.sets.create("viewed", ["Boston", "Denver", MARKUP]),
        corpus.relations.create("viewed", seed_verbs=["sell"]),
    ]
    resources[1].judge(accept=[resources[1].questions()[0]["id"]])
    corpus.thesauri.create("viewed", 300)
    yield corpus
    for resource in resources:
        resource.delete()


def visit(page, address):
    page.goto(address)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator("progress, [aria-busy=true]")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def listings(page):
    page.get_by_role("button", name="Code").click()
    return [page.get_by_role("region", name=language).text_content() for language in ("curl", "Python")]


@pytest.fixture
def run_both(server, tmp_path, monkeypatch):
    """Runs a view's commands, then `between`, then its Python. Gives the commands' output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMLOOM_API_KEY", server.key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    need(shutil.which("curl"), "curl")

    def run(commands, python, between):
        strict = 'set -e; curl() { command curl -sS --fail-with-body "$@"; }\n'
        finished = subprocess.run(["bash", "-c", strict + commands], capture_output=True, text=True)
        assert (finished.returncode, '"state":"failed"' in finished.stdout) == (0, False), finished
        between()
        (tmp_path / "view.py").write_text(python)
        runpy.run_path("view.py")["client"].close()
        assert not (tmp_path / "planted").exists()
        return finished.stdout

    return run


def check_looks(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(_UNNAMED) == []
    assert page.locator("main :is(img, script, b, i, u)").count() == 0


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_fits_a_phone_and_its_code_runs(stranger, server, filled, http, run_both, view):
    def made():
        lists = (f"{filled.path}/{kind}" for kind in ("sets", "relations", "thesauri"))
        return {f"{path}/{one['name']}" for path in lists for one in http.get(path).json()["items"]}

    def tidy_up():
        for path in made() - before:
            http.delete(path).raise_for_status()

    before = made()
    visit(stranger, f"{filled.path}{view}#key={server.key}")
    check_looks(stranger)
    output = run_both(*listings(stranger), between=tidy_up)
    tidy_up()
    if "seed=" in view:
        assert json.dumps(QUOTES) in output


def test_the_code_for_corpora_runs(stranger, client, http, run_both, name, monkeypatch, tmp_path):
    key = client.keys.create("scripts", "write", workspace=name)["secret"]
    monkeypatch.setenv("TERMLOOM_API_KEY", key)
    (tmp_path / "reports.jsonl").write_text(
        '{"text": "The dealer sold cocaine to the people in the city."}\n'
    )
    visit(stranger, f"/#key={key}")
    run_both(
        *listings(stranger),
        between=lambda: http.delete("/corpora/reports", headers={"Authorization": f"Bearer {key}"}),
    )
    visit(stranger, "/corpora/reports")
    check_looks(stranger)
    run_both(*listings(stranger), between=lambda: None)
    assert "dealer" in (tmp_path / "documents.jsonl").read_text()
    client.workspaces.delete(name, confirm=name)


def test_dark_follows_the_system_until_the_user_chooses(page):
    def is_dark():
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        return int(red) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="Switch between light and dark").click()
    visit(page, "/")
    assert not is_dark()
