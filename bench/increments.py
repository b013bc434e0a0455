"""What increments cost on a built corpus, and what twenty of them do to the scores."""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from bench.common import corpus_file, data_file, fresh_client, print_header, print_row, read_rows
from bench.replay import replay
from bench.sets_lists import LISTS, mean_average_precision
from bench.sets_quality import listed_tasks
from bench.watching import peak_memory
from termloom import Corpus

T = TypeVar("T")

INCREMENTS, ADDED_SHARE = 20, 0.16  # A fifth more than was trained on would bring a full training.


def add(corpus: Corpus, rows: list[dict]) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"{time.time_ns()}.jsonl")
        file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        corpus.upload([file]).wait()
    return corpus.build().wait()["model"]


def delete(corpus: Corpus, ids: list[str]) -> dict:
    corpus.documents.delete(ids).wait()
    return corpus.build().wait()["model"]


def costs(options: argparse.Namespace) -> None:
    abstracts = [
        row | {"id": f"abstract-{row['id']}"} for row in islice(read_rows(corpus_file("bc5cdr")), 300)
    ]
    print_header("Change", "Tokens", "Terms", "Seconds", "Largest worker")
    with fresh_client(options.data) as client:
        corpus = client.corpora.get(options.corpus)
        before = corpus.build().wait()["model"]
        ids = [one["id"] for one in islice(corpus.documents.list(), 6000)]
        articles = [corpus.documents.get(one) for one in ids[-100:]]
        changes: dict[str, Callable[[], dict]] = {
            "100 abstracts, on a server just started": lambda: add(corpus, abstracts[:100]),
            "100 more abstracts": lambda: add(corpus, abstracts[100:200]),
            "Deleting 100 abstracts": lambda: delete(corpus, [row["id"] for row in abstracts[100:200]]),
            "Deleting 100 articles in a row": lambda: delete(corpus, ids[-100:]),
            "Adding them again": lambda: add(corpus, articles),
            "Deleting one article": lambda: delete(corpus, ids[1000:1001]),
        }
        for name, change in changes.items():
            model, *figures = measured(change)
            assert model["increments"] > before["increments"]
            gains = (f"{model[count] - before[count]:+,}" for count in ("tokens", "terms"))
            print_row(name, *gains, *figures)
            before = model


def results(options: argparse.Namespace) -> None:
    """Each result is made, follows an increment alone, and is deleted."""
    abstracts = islice(read_rows(corpus_file("bc5cdr")), 300, None)
    print_header("Result", "Seconds to make", "Largest worker", "With 100 more abstracts", "Largest worker")
    with fresh_client(options.data) as client:
        corpus = client.corpora.get(options.corpus)
        countries, cities = (
            [*seeds, *(one.term for one in corpus.expand(seeds, limit=100))]
            for seeds in (["France", "Germany"], ["Paris", "Berlin"])
        )

        def tagger() -> Any:
            made = corpus.sets.put("open", countries, open=True)
            next(made.mentions())
            return made

        def relation() -> Any:
            corpus.sets.put("countries", countries)
            corpus.sets.put("cities", cities)
            pairs = [("Paris", "France"), ("Berlin", "Germany")]
            return corpus.relations.create("in", head_set="cities", tail_set="countries", seed_pairs=pairs)

        makers = {"An open set's mentions": tagger, "A relation": relation}
        for name, make in (makers | {"A thesaurus": partial(corpus.thesauri.put, "all")}).items():
            made, *first = measured(make)
            more = [row | {"id": f"abstract-{row['id']}"} for row in islice(abstracts, 100)]
            print_row(name, *first, *measured(partial(add, corpus, more))[1:])
            made.delete()


def measured(action: Callable[[], T]) -> tuple[T, str, str]:
    """Its result, its seconds, and the largest worker's memory."""
    with peak_memory() as peaks:
        started, result = time.perf_counter(), action()
        seconds = time.perf_counter() - started
    return result, f"{seconds:.1f}", f"{peaks['worker']:,} MB"


def list_scores(corpus: Corpus) -> dict[str, float]:
    aliases = json.loads(data_file("sets/wiki_lists.json").read_text("utf-8"))["aliases"]
    return {f"MAP@50, {label}": mean_average_precision(corpus, aliases[label])[1] for label in LISTS}


def set_scores(corpus: Corpus) -> dict[str, float]:
    def propose(accepted: list[str], rejected: list[str]) -> list[str]:
        return [found.term for found in corpus.expand(accepted, rejected, limit=20)]

    [classes] = (classes for name, _, classes in listed_tasks() if name == corpus.name)
    sessions = [replay(propose, seeds[at : at + 2], gold) for seeds, gold in classes for at in (0, 2, 4)]
    return {f"p{count}": statistics.mean(one.precision(count) for one in sessions) for count in (60, 200)}


def scores(options: argparse.Namespace) -> None:
    rows, measure = (
        list(read_rows(corpus_file(options.corpus))),
        list_scores if "wiki" in options.corpus else set_scores,
    )
    order = np.random.default_rng(0).permutation(len(rows))
    later, first = np.split(order, [int(ADDED_SHARE * len(rows))])
    # Only a corpus of several segments grows by increments.
    os.environ["TERMLOOM_SEGMENT_TOKENS"] = str(min(sum(len(row["text"]) for row in rows) // 25, 1_200_000))
    with fresh_client() as client:
        corpus = client.corpora.create(options.corpus, language="en")
        for batch in (first, *np.array_split(later, INCREMENTS)):
            model = add(corpus, [rows[number] for number in batch])
        assert model["increments"] == INCREMENTS
        grown = measure(corpus)
        corpus.build(full=True).wait()
        trained = measure(corpus)
    print_header(options.corpus, f"After {INCREMENTS} increments", "After a full training")
    for name, score in grown.items():
        print_row(name, f"{score:.3f}", f"{trained[name]:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("costs", "results", "scores"))
    parser.add_argument("corpus")
    parser.add_argument(
        "--data", type=Path, help="for costs and results: the folder that bench.spreading has built it in"
    )
    options = parser.parse_args()
    {"costs": costs, "results": results, "scores": scores}[options.what](options)


if __name__ == "__main__":
    main()
