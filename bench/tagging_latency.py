"""What a user of an open set waits for, through a real server: rounds, learning, and tagging one sentence.

"First tagger" includes what all taggers of a model share. "Learning" runs from one more judgement to the
answer of a tagging.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from bench.common import built_corpus, data_file, fresh_client, print_header, print_row
from bench.replay import replay
from termloom import Corpus

TASKS = {"bc5cdr": ["cisplatin", "cocaine"], "wiki_en": ["France", "Japan"]}
_NAME = "timed"
_TEXTS = 100


def gold_list(corpus: str) -> list[str]:
    if corpus == "bc5cdr":
        return json.loads(data_file("sets/bc5cdr.json").read_text("utf-8"))["chemical"]
    return json.loads(data_file("sets/wiki_lists.json").read_text("utf-8"))["classes"]["countries"]


def timed(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def measure(corpus: Corpus, seeds: list[str], gold: list[str]) -> list[str]:
    stored, rounds, judged = corpus.sets.create(_NAME, seeds, open=True), [], set(seeds)

    def judge(accepted: list[str], rejected: list[str]) -> None:
        if fresh := {*accepted, *rejected} - judged:
            stored.judge(*([term for term in terms if term in fresh] for terms in (accepted, rejected)))
            judged.update(fresh)

    def propose(accepted: list[str], rejected: list[str]) -> list[str]:
        judge(accepted, rejected)
        started = time.perf_counter()
        found = stored.expand(20)
        rounds.append(time.perf_counter() - started)
        return [candidate.term for candidate in found]

    def tag(text: str) -> None:
        corpus.sets.tag([_NAME], [text]).wait()

    try:
        stored.expand(20)  # The worker maps the model.
        session = replay(propose, seeds, gold)
        lines = islice(corpus.concordance(seeds[0]), _TEXTS)
        texts = [line["sentence"] for line in lines]
        first = timed(tag, texts[0])
        judge(session.accepted, session.rejected)
        learning = timed(tag, texts[0])
        taggings = [timed(tag, text) for text in texts]
    finally:
        stored.delete()
    quick = (statistics.median(rounds), _p95(rounds), statistics.median(taggings), _p95(taggings))
    return [f"{first:.1f} s", f"{learning:.1f} s", *(f"{1000 * seconds:.0f} ms" for seconds in quick)]


def _p95(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help=f"default: {', '.join(TASKS)}")
    parser.add_argument("--data", type=Path, help="a data folder to keep, which saves the next run's builds")
    options = parser.parse_args()
    print_header(
        "Corpus", "First tagger", "Learning", "Round", "Round p95", "One sentence", "One sentence p95"
    )
    with fresh_client(options.data) as client:
        for name in options.corpora or TASKS:
            print_row(name, *measure(built_corpus(client, name), TASKS[name], gold_list(name)))


if __name__ == "__main__":
    main()
