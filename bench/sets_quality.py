"""The default method's precision through a real server, with a gold list as the judge.

`--held-out` uses the entity classes of the relation corpora, which served only as a check on the weights.
"""

import argparse
import json
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.common import corpus_file, data_file, fresh_client
from bench.relation_tasks import read_lines
from bench.replay import replay
from termloom import Corpus

HELD_OUT = {
    "conll04": ("en", ["peop", "loc", "org"]),
    "ade": ("en", ["drug", "adverse_effect"]),
    "smartdata": ("de", ["person", "organization-company", "location-city"]),
}

Class = tuple[list[str], list[str]]  # Six seeds, and all members.


def listed_tasks() -> Iterator[tuple[str, str, list[Class]]]:
    for name, task in json.loads(data_file("tasks.json").read_text("utf-8"))["sets"].items():
        gold = json.loads(data_file(f"sets/{name}.json").read_text("utf-8"))
        yield name, task["language"], [(seeds, gold[label]) for label, seeds in task["seeds"].items()]


def held_out_tasks() -> Iterator[tuple[str, str, list[Class]]]:
    """Each class with its six commonest members as seeds."""
    for name, (language, labels) in HELD_OUT.items():
        mentions: dict[str, Counter[str]] = defaultdict(Counter)
        for document in read_lines(f"relations/{name}"):
            for entity in document["entities"]:
                mentions[entity["type"]][document["text"][entity["start"] : entity["end"]].lower()] += 1
        ranked = [[term for term, _ in mentions[label].most_common()] for label in labels]
        yield name, language, [(members[:6], members) for members in ranked]


def measure(corpus: Corpus, classes: list[Class]) -> str:
    seconds = []

    def propose(accepted: list[str], rejected: list[str]) -> list[str]:
        started = time.perf_counter()
        found = corpus.expand(accepted, rejected, limit=20)
        seconds.append(time.perf_counter() - started)
        return [candidate.term for candidate in found.candidates]

    sessions = [replay(propose, seeds[at : at + 2], gold) for seeds, gold in classes for at in (0, 2, 4)]
    precisions = (
        statistics.mean(session.precision(count) for session in sessions) for count in (20, 60, 200)
    )
    slow = statistics.quantiles(seconds, n=20)[-1]
    return " | ".join([str(len(classes)), *(f"{value:.3f}" for value in precisions), f"{1000 * slow:.0f} ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", help="default: all")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--encoder", nargs="?", const=True, help="the default one, or a name")
    options = parser.parse_args()
    print("| Corpus | Analyzer | Classes | p20 | p60 | p200 | Round p95 |\n| --- | --- |" + " ---: |" * 5)
    with fresh_client() as client:
        for name, language, classes in held_out_tasks() if options.held_out else listed_tasks():
            if name in (options.corpora or [name]):
                analyzer = "plain" if language == "fr" else "spacy"
                files = [corpus_file(name)]
                corpus = client.corpora.create(name, files, language=language, analyzer=analyzer)
                corpus.build(encoder=options.encoder).wait()
                print(f"| {name} | {analyzer} | {measure(corpus, classes)} |", flush=True)


if __name__ == "__main__":
    main()
