"""The jobs that a local server has run, from its log and records, and their replay on simulated workers."""

import heapq
import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from termloom_deploy.data_folder import DataFolder

# The log has each job's times at this level.
ENVIRONMENT = {"TERMLOOM_LOG_LEVEL": "info"}


@dataclass
class RecordedJob:
    """The times are of all its runs, without its children's."""

    name: str = ""
    seconds: float = 0
    cpu_seconds: float = 0
    stages: dict[str, list["RecordedJob"]] = field(default_factory=dict)

    def all(self) -> list["RecordedJob"]:
        return [self, *(job for stage in self.stages.values() for child in stage for job in child.all())]

    def unspread(self) -> list["RecordedJob"]:
        """Itself, and the jobs that have no like beside them."""
        alone = [
            job
            for stage in self.stages.values()
            for job in stage
            if sum(one.name == job.name for one in stage) == 1
        ]
        return [self, *(job for child in alone for job in child.unspread())]

    def replayed(self, workers: int, scale: int = 1, fixed: tuple[str, ...] = ()) -> float:
        """Its seconds, if each stage's jobs go in their order to the worker that is free first.

        With `scale`, the corpus is that many times as large: there are so many times the jobs of a kind that
        is spread, and any other takes so many times as long, unless it is among the `fixed`.
        """
        total = self.seconds * (1 if self.name in fixed else scale)
        for stage in self.stages.values():
            free = [0.0] * workers
            for job in stage:
                is_spread = sum(one.name == job.name for one in stage) > 1
                for _ in range(scale if is_spread and job.name not in fixed else 1):
                    heapq.heapreplace(free, free[0] + job.replayed(workers, 1 if is_spread else scale, fixed))
            total += max(free)
        return total


def recorded_jobs(data: Path, ids: list[str]) -> list[RecordedJob]:
    folder, jobs = DataFolder.at(data), defaultdict(RecordedJob)
    for log in sorted(data.glob(f"{folder.log_file.name}*")):
        for line in log.read_text().splitlines():
            if '"Ran a job"' in line:
                entry = json.loads(line)
                job = jobs[entry["job_id"]]
                job.name = entry.get("step", entry["kind"]).rpartition(".")[2]
                job.seconds, job.cpu_seconds = (
                    job.seconds + entry["seconds"],
                    job.cpu_seconds + entry["cpu_seconds"],
                )
    with closing(sqlite3.connect(folder.database_file)) as database:
        for child, parent, step in database.execute("SELECT id, parent_id, step FROM jobs ORDER BY number"):
            jobs[parent].stages.setdefault(step, []).append(jobs[child])
    return [jobs[one] for one in ids]
