"""What the benchmarks share: their data folder, a server, and Markdown tables."""

import gzip
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer


def data_file(name: str) -> Path:
    if not (folder := os.environ.get("TERMLOOM_BENCH_DATA")):
        sys.exit("Set TERMLOOM_BENCH_DATA to the folder of the benchmarks' data.")
    return Path(folder, name)


def corpus_file(name: str) -> Path:
    return data_file(f"corpora/{name}.jsonl.gz")


def read_rows(path: Path) -> Iterator[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


@contextmanager
def fresh_server(data: Path | None = None) -> Iterator[tuple[str, str]]:
    """The URL and key of a newly started server, on a new data folder unless one is given."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = DataFolder.at(data or Path(scratch))
        with LocalServer(folder, "127.0.0.1", 0, partial(print, file=sys.stderr), on_demand=True) as server:
            yield server.url, folder.api_key()


@contextmanager
def fresh_client(data: Path | None = None) -> Iterator[termloom.Client]:
    with fresh_server(data) as access, termloom.Client(*access) as client:
        yield client


def built_corpus(client: termloom.Client, name: str, language: str = "en") -> termloom.Corpus:
    """A data folder that holds it already, as `bench.spreading --data` leaves one, saves the build."""
    corpus = client.corpora.put(name, language=language)
    if not corpus.fields["model"]:
        corpus.upload([corpus_file(name)]).wait()
    corpus.build().wait()
    return corpus


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*names: str, labels: int = 1) -> None:
    """The columns after the first `labels` hold figures."""
    print()
    print_row(*names)
    print_row(*["---"] * labels, *["---:"] * (len(names) - labels))
