"""Builds a corpus on a new server: where the time and memory go, and what more workers would make of it."""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from bench.common import fresh_client, print_header, print_row
from bench.recording import ENVIRONMENT, RecordedJob, recorded_jobs
from bench.watching import peak_memory

# They work on a sample, or on the terms, and so take no longer in a corpus past those limits.
BOUNDED = (
    *("quick_training", "vectors:train", "terms:prepare_scan", "terms:rank", "profiling:plan_profiles"),
    *(
        f"profiles:{step}"
        for step in ("count", "sum_features", "assign_columns", "weigh", "embed", "invert", "finish")
    ),
)


def build(file: Path, data: Path) -> tuple[list[str], float, dict, Counter[str]]:
    with fresh_client(data) as client, peak_memory() as peaks:
        corpus, started = (
            client.corpora.create(file.name.partition(".")[0], language="en"),
            time.perf_counter(),
        )
        upload = corpus.upload([file])
        upload.wait()
        job = corpus.build()
        model = job.wait()["model"]
        return [upload.id, job.id], time.perf_counter() - started, model, peaks


def print_steps(jobs: list[RecordedJob]) -> None:
    every = [job for root in jobs for job in root.all()]
    print_header("Step", "Jobs", "CPU seconds", "Seconds", "Longest")
    for name in dict.fromkeys(job.name for job in every):
        own = [job for job in every if job.name == name]
        seconds = [job.seconds for job in own]
        print_row(
            name,
            len(own),
            *(f"{one:.1f}" for one in (sum(job.cpu_seconds for job in own), sum(seconds), max(seconds))),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="wiki_en, or one from bench.generated")
    parser.add_argument("--data", type=Path, help="a new data folder that keeps the model")
    parser.add_argument("--slots", type=int, default=2)
    parser.add_argument("--scale", type=int, default=5, help="also estimate a corpus so many times as large")
    options = parser.parse_args()
    os.environ.update(ENVIRONMENT, TERMLOOM_BATCH_SLOTS=str(options.slots))
    with tempfile.TemporaryDirectory() as scratch:
        data = options.data or Path(scratch)
        ids, seconds, model, peaks = build(options.file, data)
        jobs = recorded_jobs(data, ids)
    print_steps(jobs)
    cpu, alone = (
        sum(job.cpu_seconds for root in jobs for job in some(root))
        for some in (RecordedJob.all, RecordedJob.unspread)
    )
    print_header("Tokens", "Terms", "Seconds", "CPU seconds", "Not spread", "Largest worker", "API", labels=0)
    figures = (
        f"{model['tokens']:,}",
        f"{model['terms']:,}",
        f"{seconds:.0f}",
        f"{cpu:.0f}",
        f"{alone / cpu:.1%}",
    )
    print_row(*figures, f"{peaks['worker']:,} MB", f"{peaks['api']} MB")
    print_header("Simulated workers", "Seconds", f"{options.scale} times the text", labels=0)
    for workers in (1, 2, 16, 64):
        print_row(
            workers,
            *(
                f"{sum(job.replayed(workers, scale, BOUNDED) for job in jobs):.0f}"
                for scale in (1, options.scale)
            ),
        )


if __name__ == "__main__":
    main()
