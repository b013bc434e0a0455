"""A server of its own, set up as an operator might: tight limits, a memory cap, one language, webhooks."""

import os
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import termloom
from tests.api.tenants import new_tenant
from tests.cluster.receiver import Receiver

MEMORY_CAP = 2**30  # For each of its processes.


@dataclass(frozen=True)
class Site:
    url: str
    data: Path
    log: Path
    key: str = "the-operator-key-of-these-tests"
    metrics_key: str = "the-metrics-key-of-these-tests"


@pytest.fixture(scope="session")
def receiver():
    with Receiver() as listening:
        yield listening


@pytest.fixture(scope="session")
def site(tmp_path_factory, receiver):
    folder = tmp_path_factory.mktemp("site")
    settings = {
        "API_KEY": Site.key,
        "METRICS_KEY": Site.metrics_key,
        "LOG_LEVEL": "info",
        "LANGUAGES": "de",
        "BATCH_SLOTS": "1",
        "WEBHOOK_HOSTS": receiver.host,
        "MAX_UPLOAD_BYTES": str(2**23),
        "UPLOAD_PIECE_BYTES": str(2**19),
        "MAX_QUEUED_JOBS": "3",
        "MAX_REQUESTS_PER_SECOND": "5",
        "MAX_EPOCHS": "7",
    }
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-m", "termloom", "serve", "--port", "0", "--data", folder / "data"],
            env={**os.environ, **{f"TERMLOOM_{name}": value for name, value in settings.items()}},
            stdout=subprocess.PIPE,
            stderr=log,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
        ) as process,
    ):
        try:
            yield Site(process.stdout.readline().decode().split()[4], folder / "data", folder / "log")
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def operator(site):
    with termloom.Client(site.url, site.key) as connected:
        yield connected


@pytest.fixture
def tenant(operator):
    """With a corpus named c."""
    tenant = new_tenant(operator)
    tenant.client.corpora.create("c", language="de", analyzer="plain")
    yield tenant
    operator.workspaces.delete(tenant.workspace, confirm=tenant.workspace)
