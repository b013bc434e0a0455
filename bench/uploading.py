"""What adding and deleting documents costs, in CPU time, and how much of it several workers can share.

One process runs all jobs in turn, on SQLite and a folder, so the figures hold on a busy machine too.
"""

import argparse
import json
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pydantic import SecretStr
from sqlalchemy import select

from bench.common import print_header, print_row
from termloom_api.app import create_app
from termloom_shared.backends import Backends
from termloom_shared.migrations import migrate
from termloom_shared.records.jobs import JobRecord, JobState
from termloom_shared.settings import Settings
from termloom_worker import runner
from termloom_worker.memory import own_memory

CORPUS = "/v1/corpora/c"


class OneProcess:
    def __init__(self, backends: Backends) -> None:
        self._backends, self._http = backends, create_app(backends).test_client()
        self._http.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
        self._http.put(CORPUS, json={"language": "en"})

    def upload(self, work: str, path: Path, name: str) -> None:
        with path.open("rb") as file:
            self.measure(work, f"documents?filename={name}", input_stream=file)

    def first_ids(self) -> list[str]:
        return [one["id"] for one in self._http.get(f"{CORPUS}/documents?limit=100").json["items"]]

    def measure(self, work: str, route: str, **request: Any) -> None:
        job_id = self._http.post(f"{CORPUS}/{route}", **request).json["id"]
        seconds: Counter[str] = Counter()
        memory, ended = [own_memory()], threading.Event()

        def watch() -> None:
            while not ended.wait(0.1):
                memory.append(own_memory())

        threading.Thread(target=watch).start()
        while job := self._next():
            started = time.process_time()
            runner.run_job(job.id, "bench")
            share = "shared" if job.parent_id else "alone" if job.id == job_id else "after"
            seconds[share] += time.process_time() - started
        ended.set()
        job = self._http.get(f"/v1/jobs/{job_id}").json
        assert job["state"] == "succeeded", job["error"]
        counts = (
            f"{count:,} {name}" for name, count in job["result"].items() if type(count) is int and count
        )
        times = (f"{seconds[share]:.2f}" for share in ("alone", "shared", "after"))
        print_row(work, ", ".join(counts), *times, max(memory) // 1024)

    def _next(self) -> JobRecord | None:
        """Not a refresh, which is a build's work."""
        queued = select(JobRecord).where(JobRecord.state == JobState.QUEUED, JobRecord.kind != "refresh")
        with self._backends.database.write() as session:
            if job := session.scalar(queued.order_by(JobRecord.number).limit(1)):
                job.sent_to = "bench"
        return job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--again", action="store_true", help="also send it again, and under another name")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        backends = Backends(
            Settings(
                database_url=f"sqlite:///{scratch}/records.db",
                redis_url=f"unix://{scratch}/absent.sock",
                store_url=Path(scratch, "store").as_uri(),
                cache_dir=Path(scratch, "cache"),
                api_key=SecretStr("key"),
            )
        )
        migrate(backends.database)
        few = Path(scratch, "few.jsonl")

        def add_few(work: str, name: str, prefix: str) -> None:
            rows = ({"id": f"{prefix}-{row}", "text": f"Report number {row}. " * 60} for row in range(100))
            few.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
            server.upload(work, few, name)

        with (
            patch.object(backends, "start_chores"),
            patch.object(runner, "process_backends", lambda: backends),
        ):
            server, name = OneProcess(backends), arguments.file.name
            print_header("Work", "Outcome", "One worker, s", "Shared, s", "Cleanup, s", "Own MiB", labels=2)
            add_few("Warming up", "first.jsonl", "a")
            server.measure("Warming up", "deletions", json={"files": ["first.jsonl"]})
            server.upload("The file", arguments.file, name)
            if arguments.again:
                server.upload("The same again", arguments.file, name)
                server.upload("The same under another name", arguments.file, name := f"new-{name}")
            add_few("100 more", "more.jsonl", "b")
            server.measure("100 deleted by id", "deletions", json={"ids": server.first_ids()})
            server.measure("100 deleted by file", "deletions", json={"files": ["more.jsonl"]})
            if name.endswith(".jsonl"):
                add_few("100 more under the file's name", name, "c")


if __name__ == "__main__":
    main()
