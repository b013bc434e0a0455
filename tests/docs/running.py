"""Runs a page's shell examples, or its Python examples, from top to bottom as a reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termloom
from tests.docs.pages import examples
from tests.docs.samples import write_samples
from tests.needs import need


@pytest.fixture
def desk(server, client, tmp_path, monkeypatch):
    """A folder of sample files, and a server that is left as it was. No job on it may fail."""
    write_samples(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMLOOM_URL", server.url)
    monkeypatch.setenv("TERMLOOM_API_KEY", server.key)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    corpora = {corpus.name for corpus in client.corpora.list()}
    workspaces = {workspace["name"] for workspace in client.workspaces.list()}
    yield
    errors = []
    for name in {corpus.name for corpus in client.corpora.list()} - corpora:
        errors += [job.error for job in client.jobs.list(name) if job.state == "failed"]
        client.corpora.get(name).delete()
    for name in {workspace["name"] for workspace in client.workspaces.list()} - workspaces - {"default"}:
        client.workspaces.delete(name, confirm=name)
    assert not errors


def built_reports(client):
    corpus = client.corpora.create("reports", ["reports.jsonl"])
    corpus.build().wait(300)
    return corpus


def run_shell(page, client):
    code = examples(page, "sh")
    if "curl " in code:
        need(shutil.which("curl"), "curl")
    if re.search(r"(\s|/corpora/)reports[\s/]", code) and not re.search(
        r'create reports|"name": "reports"', code
    ):
        built_reports(client)
    # An empty input quits what asks for judgements.
    ran = subprocess.run(["bash", "-euxo", "pipefail", "-c", code], input="", capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-2000:]


def run_python(page, client):
    code, names = examples(page, "python"), {"termloom": termloom, "client": client}
    if "corpus." in code and 'corpora.create("reports"' not in code:
        names["corpus"] = built_reports(client)
    exec(compile(code, page, "exec"), names)


RUNNERS = {"sh": run_shell, "python": run_python}
