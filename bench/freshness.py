"""What following the inputs costs, through HTTP: bursts of judgements on a relation's set, and a deletion."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import termloom
from bench.common import built_corpus, fresh_client, print_header, print_row

BURST = 100
SECRET = "The republic of Zorblaxia borders France. Zorblaxia and Germany signed a treaty."


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def burst(entity_set: termloom.EntitySet, limit: int = 20) -> str:
    """A round is a judgement and the next proposals. Every other one adds a member."""
    term, rounds = entity_set.expand(limit).candidates[0].term, []
    for number in range(BURST):
        started = time.perf_counter()
        entity_set.judge(**{"reject" if number % 2 else "accept": [term]})
        term = entity_set.expand(limit).candidates[0].term
        rounds.append(1000 * (time.perf_counter() - started))
    return f"{statistics.median(rounds):.0f}, {statistics.quantiles(rounds, n=20)[-1]:.0f} ms"


def settle(client: termloom.Client, corpus: termloom.Corpus) -> None:
    while job := next(client.jobs.list(corpus.name, unfinished=True), None):
        job.wait()


def measure(client: termloom.Client, corpus: termloom.Corpus) -> None:
    def refreshes() -> int:
        return len(list(client.jobs.list(corpus.name, "refresh")))

    seeds = ["France", "Germany"]
    alone = corpus.sets.create("alone", seeds)
    print_row(f"{BURST} rounds on a set: median, p95", burst(alone))
    alone.delete()
    countries = corpus.sets.create("countries", seeds)
    borders = corpus.relations.create(
        "borders", head_set="countries", tail_set="countries", seed_verbs=["border"]
    )
    before = refreshes()
    # With another limit, the same questions are not answered from the cache.
    print_row("The same on a set that a relation uses", burst(countries, 21))
    print_row("The relation's export after that", f"{seconds(lambda: list(borders.pairs())):.1f} s")
    settle(client, corpus)
    print_row("Refreshes that the rounds caused", refreshes() - before)

    corpus.documents.put("secret", SECRET).wait()
    corpus.build().wait()
    started = time.perf_counter()
    corpus.documents.delete(["secret"]).wait()
    print_row("Deleting a document, until no answer has it", f"{time.perf_counter() - started:.2f} s")
    print_row(f"{BURST} rounds from then on", burst(countries))
    settle(client, corpus)
    print_row("From the deletion until all is made anew", f"{time.perf_counter() - started:.0f} s")
    borders.delete()
    countries.delete()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a data folder; the corpus is built there unless it has been"
    )
    parser.add_argument("--corpus", default="wiki_en_5m")
    options = parser.parse_args()
    with fresh_client(options.data) as client:
        corpus = built_corpus(client, options.corpus)
        print_header("What", "Measured")
        measure(client, corpus)


if __name__ == "__main__":
    main()
