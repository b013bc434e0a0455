"""One real server for each process of the run: gunicorn, Celery workers and Valkey on loopback.

With TERMLOOM_TEST_URL and TERMLOOM_TEST_KEY, the tests use that server instead.
"""

import gc
import os
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from tests.sample import write_reports


def pytest_make_parametrize_id(val, argname):
    """Packed files hold the time of packing, and the run's processes must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.extras)


def pytest_collection_finish():
    """Or each garbage collection would walk through all the libraries and tests."""
    gc.collect()
    gc.freeze()


@dataclass(frozen=True)
class Server:
    url: str
    key: str
    data: Path | None  # None for a server that runs elsewhere.


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    if url := os.environ.get("TERMLOOM_TEST_URL"):
        yield Server(url, os.environ["TERMLOOM_TEST_KEY"], None)
        return
    folder = DataFolder.at(tmp_path_factory.mktemp("server"))
    with LocalServer(folder, "127.0.0.1", 0, print, on_demand=True) as local:
        yield Server(local.url, folder.api_key(), folder.path)


@pytest.fixture(scope="session")
def client(server):
    with termloom.Client(server.url, server.key) as connected:
        yield connected


@pytest.fixture(scope="session")
def http(server):
    headers = {"Authorization": f"Bearer {server.key}"}
    with httpx.Client(base_url=f"{server.url}/v1", headers=headers, timeout=120, trust_env=False) as session:
        yield session


@pytest.fixture(scope="session")
def cli(server):
    """Runs `termloom ARGUMENTS` against the server, and gives the finished process."""
    environment = {**os.environ, "TERMLOOM_URL": server.url, "TERMLOOM_API_KEY": server.key}

    def run(*arguments, typed=None):
        command = [sys.executable, "-m", "termloom", *map(str, arguments)]
        return subprocess.run(
            command, env=environment, input=typed, capture_output=True, text=True, timeout=300
        )

    return run


@pytest.fixture
def name():
    return f"t-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def reports_file(tmp_path_factory):
    return write_reports(tmp_path_factory.mktemp("reports") / "reports.jsonl")


@pytest.fixture(scope="session")
def reports(client, reports_file):
    """A built corpus that tests share. They may add sets and the like, but leave its documents alone."""
    corpus = client.corpora.create(f"reports-{uuid.uuid4().hex[:8]}", [reports_file], language="en")
    corpus.build().wait(300)
    return corpus.reload()
