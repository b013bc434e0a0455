"""What a second worker gains, and how long a small corpus waits behind a huge one: `python -m bench.cluster`.

It runs the services of docker-compose.yml on loopback, with each batch worker held to a core of its own.
"""

import argparse
import os
import time
import uuid

import termloom
from bench.common import corpus_file
from tests.cluster.loopback import Cluster, Container


def new_corpus(client: termloom.Client, name: str) -> termloom.Corpus:
    return client.corpora.create(f"{name}-{uuid.uuid4().hex[:6]}", [corpus_file(name)], language="en")


def start(worker: Container, client: termloom.Client) -> None:
    """With a small build, so that loading the analyzer is not what gets measured."""
    worker.start()
    worker.await_healthy()
    new_corpus(client, "bc5cdr").preprocess().wait()


def preprocessing_seconds(client: termloom.Client, name: str) -> float:
    corpus, started = new_corpus(client, name), time.monotonic()
    corpus.preprocess().wait()
    return time.monotonic() - started


def waits_behind(client: termloom.Client, huge: str) -> tuple[float, float]:
    """Seconds until a small corpus's first step runs and until its model is there, from its upload on."""
    build = new_corpus(client, huge).build()
    while build.reload(wait=0.5).progress.stage != "parsing":
        assert not build.finished, build.error
    small, started = client.corpora.create("small", language="en"), time.monotonic()
    upload, small_build = small.upload([corpus_file("conll04")]), small.build()
    while small_build.reload(wait=0.05).progress.stage in ("queued", "starting", "waiting for uploads"):
        pass
    waited = time.monotonic() - started
    upload.wait()
    small_build.wait()
    built = time.monotonic() - started
    assert not build.reload().finished, "The huge corpus was done first; choose a larger one."
    build.cancel()
    return waited, built


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="wiki_en_5m")
    parser.add_argument("--huge", default="wiki_en")
    options = parser.parse_args()
    cluster = Cluster()
    first, second = workers = cluster["batch-1"], cluster["batch-2"]
    for worker, core in zip(workers, sorted(os.sched_getaffinity(0)), strict=False):
        worker.command = ["taskset", "--cpu-list", str(core), *worker.command]
    with cluster, termloom.Client(cluster.url, cluster.key) as client:
        for worker in workers:
            worker.terminate()
        start(first, client)
        one = preprocessing_seconds(client, options.corpus)
        start(second, client)
        two = preprocessing_seconds(client, options.corpus)
        waited, built = waits_behind(client, options.huge)
    print("| Measure | Result |\n| --- | --- |")
    print(f"| Preprocessing {options.corpus}, one worker | {one:.1f} s |")
    print(f"| The same, two workers | {two:.1f} s, {one / two:.2f} times as fast |")
    print(f"| conll04 behind {options.huge}: until its analysis starts | {waited:.1f} s |")
    print(f"| Until its model is published | {built:.1f} s |")


if __name__ == "__main__":
    main()
