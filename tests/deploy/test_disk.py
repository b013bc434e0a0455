"""What deletions leave on the disk, and deleting when it is full. The server has a small disk of its own."""

import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

import termloom
from tests.api.tenants import NAME, furnish, new_tenant
from tests.leftovers import deleted_but_mapped, files_holding
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="It mounts a tmpfs.")]

KEY = "the-operator-key-of-these-tests"


@dataclass
class SmallDisk:
    folder: Path  # As the server sees it.
    holder: subprocess.Popen  # The mount lasts as long as this process.
    environment: dict

    @property
    def seen(self):
        return Path(f"/proc/{self.holder.pid}/root{self.folder}")

    def termloom(self, *arguments):
        user = ["--user", "--preserve-credentials"] if os.getuid() else []
        inside = ["nsenter", f"--target={self.holder.pid}", "--mount", *user]
        command = [*inside, sys.executable, "-m", "termloom", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)

    def fill(self):
        with (self.seen / "filler").open("ab", buffering=0) as file, pytest.raises(OSError) as full:
            while True:
                file.write(bytes(2**20))
        assert full.value.errno == errno.ENOSPC

    def free(self):
        return shutil.disk_usage(self.seen).free


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    user = ["--user", "--map-root-user"] if os.getuid() else []
    script = 'mount --no-mtab -t tmpfs -o size=200m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", *user, "--mount", "--propagation", "private", "sh", "-c", script, folder]
    environment = {name: value for name, value in os.environ.items() if name != "TERMLOOM_URL"}
    environment |= {"TERMLOOM_DATA": str(folder), "TERMLOOM_API_KEY": KEY, "TERMLOOM_BATCH_SLOTS": "1"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        yield SmallDisk(folder, holder, environment)


@pytest.fixture
def operator(disk):
    with disk.termloom("serve", "--port", "0") as server:
        try:
            with termloom.Client(server.stdout.readline().split()[4], KEY, retries=0) as connected:
                eventually((disk.seen / "reserve").exists)
                yield connected
        finally:
            server.terminate()


def write_documents(path, marker, count):
    rows = (
        {"id": f"{marker}-{n}", "text": f"The {marker} sold {os.urandom(500).hex()}."} for n in range(count)
    )
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def health(client, path=""):
    return httpx.get(f"{client.transport.url}/v1/health{path}", trust_env=False)


def test_what_is_deleted_leaves_the_files_and_the_memory_of_idle_processes(disk, operator, reports_file):
    corpus = furnish(operator, "c", reports_file)
    corpus.sets.create("doomed", ["quokkaword", "heroin"])
    job = operator.transport.call(
        "POST",
        f"{corpus.path}/taggings",
        {"sets": [NAME], "documents": [{"id": "wombatword", "text": "heroin"}]},
        {"wait": 60},
    )
    corpus.expand(["heroin", "cocaine"])
    assert list(corpus.thesauri.get(NAME).entries())
    for marker, path in (("quokkaword", f"{corpus.path}/sets/doomed"), ("wombatword", f"/jobs/{job['id']}")):
        assert files_holding(disk.seen, marker)
        operator.transport.call("DELETE", path)
        eventually(lambda marker=marker: not files_holding(disk.seen, marker))

    sentence = next(corpus.concordance("heroin"))["sentence"]
    assert files_holding(disk.seen, sentence)
    corpus.delete()
    eventually(lambda: not files_holding(disk.seen, sentence))
    eventually(lambda: not deleted_but_mapped(disk.folder))


def test_a_full_disk_is_reported_and_can_be_freed(disk, operator, tmp_path):
    tenant = new_tenant(operator)
    tenant.client.corpora.create("theirs", [write_documents(tmp_path / "a.jsonl", "quokka", 5)])
    large = operator.corpora.create("large", [write_documents(tmp_path / "b.jsonl", "wombat", 8000)])
    small = operator.corpora.create("small", [write_documents(tmp_path / "c.jsonl", "numbat", 5)])
    ended = next(iter(operator.jobs.list(corpus="small")))
    build = large.build()

    disk.fill()
    assert build.cancel().state == "cancelled"
    eventually(lambda: (disk.fill(), health(operator).json().get("code"))[1] == "disk_full")
    assert (health(operator, "/ready").status_code, health(operator, "/ready").json()["status"]) == (
        200,
        "disk_full",
    )
    assert [one["check"] for one in operator.diagnose() if one["status"] == "failed"] == ["disk"]
    with pytest.raises(termloom.TermloomError, match="disk is full"):
        small.sets.create("more", ["a"])

    disk.fill()  # Whatever fills a disk takes each bit of room again.
    operator.transport.call("DELETE", f"/jobs/{ended.id}")
    deletion = operator.transport.call("DELETE", f"{small.path}/documents/numbat-1", params={"wait": 60})
    assert deletion["state"] == "succeeded"
    disk.fill()
    operator.workspaces.delete(tenant.workspace, confirm=tenant.workspace)
    eventually(lambda: not files_holding(disk.seen / "store", "quokka"), 60)

    disk.fill()
    large.delete()
    eventually(lambda: not files_holding(disk.seen, "wombat"), 60)
    assert disk.free() > 8_000_000
    (disk.seen / "filler").unlink()
    eventually(lambda: health(operator).is_success)
    eventually(lambda: (disk.seen / "reserve").stat().st_size == 25 * 2**20)
    assert small.sets.create("more", ["a"]).members == ["a"]


def test_a_document_is_purged_from_a_model_on_a_full_disk(disk, operator, reports_file, tmp_path):
    doomed = write_documents(tmp_path / "a.jsonl", "zorbquokka", 1)
    corpus = operator.corpora.create("c", [reports_file, doomed], language="en", analyzer="plain")
    corpus.build(dimensions=16).wait(300)
    corpus.expand(["heroin", "cocaine"])
    disk.fill()
    corpus.documents.delete(["zorbquokka-0"]).wait(60)
    eventually(lambda: not files_holding(disk.seen, "zorbquokka"), 120, 0.5)
    eventually(lambda: not deleted_but_mapped(disk.folder))
    assert next(corpus.concordance("heroin"))


def test_a_command_starts_its_server_on_a_full_disk_and_keeps_it_until_the_deletion_is_done(disk, tmp_path):
    with disk.termloom(
        "corpora", "create", "c", write_documents(tmp_path / "a.jsonl", "quokka", 3000)
    ) as done:
        assert done.wait() == 0
    disk.fill()
    with disk.termloom("corpora", "delete", "c", "--yes") as done:
        assert done.wait() == 0
    eventually(lambda: not files_holding(disk.seen, "quokka"), 60)
