"""How time and memory grow: a 2 GB upload, and two million documents."""

import argparse
import gzip
import json
import re
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import termloom
from bench.common import corpus_file, fresh_client
from bench.watching import peak_memory

TINY_DOCUMENTS = 2_000_000
UPLOAD_BYTES = 2 * 10**9


def timed_build(client: termloom.Client, name: str, file: Path, analyzer: str | None = None) -> str:
    stages: dict[str, float] = {}
    with peak_memory() as peaks:
        started = time.perf_counter()
        corpus = client.corpora.create(name, [file], language="en", analyzer=analyzer)
        build = corpus.build()
        result = build.wait(on_progress=lambda now: stages.setdefault(now.stage, time.perf_counter()))
        ended = time.perf_counter()
    parsing, training = stages.get("parsing", ended), stages.get("assembling", stages.get("training", ended))
    return (
        f"{result['model']['tokens']:,} | {ended - started:.0f} s | {training - parsing:.0f} s "
        f"| {ended - training:.0f} s | {peaks['worker']:,} MB | {peaks['api']} MB"
    )


def tiny_documents(lines: list[str], scratch: Path) -> Iterator[str]:
    texts = (json.loads(line)["text"] for line in lines)
    sentences = [found for text in texts for found in re.findall(r"[A-Z][^.\n]{20,120}(?=\.)", text)]
    file = scratch / "tiny.jsonl"
    with file.open("w", encoding="utf-8") as rows:
        # The number keeps a sentence that is used twice from being skipped as a repeat.
        for number, sentence in enumerate(islice(cycle(sentences), TINY_DOCUMENTS)):
            text = f"{sentence} ({number // len(sentences)})."
            rows.write(json.dumps({"id": str(number), "text": text}) + "\n")
    with fresh_client() as client:
        yield f"{TINY_DOCUMENTS:,} sentences, plain | {timed_build(client, 'tiny', file, 'plain')}"


def large_upload(lines: list[str], scratch: Path) -> Iterator[str]:
    piece = "".join(lines[:100]).encode()
    with fresh_client() as client, peak_memory() as peaks:
        path = f"{client.corpora.create('large').path}/documents"
        time.sleep(1)
        before, started = peaks["api"], time.perf_counter()
        body = [piece] * -(-UPLOAD_BYTES // len(piece))
        job = client.transport.call("POST", path, params={"filename": "large.jsonl"}, content=lambda: body)
        seconds = time.perf_counter() - started
        client.jobs.get(job["id"]).cancel()
    yield f"2 GB received and stored | | {seconds:.0f} s | | | | {before} MB before, {peaks['api']} MB"


def main() -> None:
    cases = {case.__name__: case for case in (tiny_documents, large_upload)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=cases, action="append")
    options = parser.parse_args()
    with gzip.open(corpus_file("wiki_en"), "rt") as file:
        lines = file.readlines()
    print("| Input | Tokens | In all | Annotating | Training | Largest worker | API |")
    print("| --- |" + " ---: |" * 6)
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or cases:
            for row in cases[name](lines, Path(scratch)):
                print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
