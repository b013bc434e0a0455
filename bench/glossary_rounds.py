"""The glossary as a server gives it: what it publishes unjudged, and rounds with a judge who knows the list.

python -m bench.glossary_rounds
"""

import json
import time
from itertools import islice

import numpy as np

import termloom
from bench.common import built_corpus, data_file, fresh_client, print_header, print_row
from bench.glossary import A_ROUND, ROUNDS, TASKS, f1, is_listed, plain

_FIGURES = (
    *("F1", "Sure concepts", "Of those, listed"),
    *(f"F1 after {ROUNDS * A_ROUND} judgements", "Sure and unjudged then", "Of those, listed"),
    "Median round, s",
)


def spellings(concept: dict) -> list[str]:
    return [concept["term"], *concept["forms"]]


def measure(corpus: termloom.Corpus, gold: set[str]) -> tuple[float, int, float]:
    concepts = list(islice(corpus.glossary.concepts(), len(gold)))
    sure = [is_listed(spellings(one), gold) for one in concepts if one["sure"] and not one["verdict"]]
    return f1(list(map(spellings, concepts)), gold), len(sure), sum(sure) / max(len(sure), 1)


def run_task(client: termloom.Client, task: str) -> tuple[float, ...]:
    corpus = built_corpus(client, f"acter_{task}", task[-2:])
    gold = set(map(plain, json.loads(data_file(f"terms/acter_{task}.json").read_text("utf-8"))))
    before, seconds, proposals = measure(corpus, gold), [], corpus.glossary.proposals(A_ROUND)
    for _ in range(ROUNDS):
        verdicts: dict[bool, list[str]] = {True: [], False: []}
        for concept in proposals:
            verdicts[is_listed(spellings(concept), gold)].append(concept["term"])
        started = time.perf_counter()
        proposals = corpus.glossary.judge(verdicts[True], verdicts[False]).proposals(A_ROUND)
        seconds.append(time.perf_counter() - started)
    return *before, *measure(corpus, gold), float(np.median(seconds))


def main() -> None:
    with fresh_client() as client:
        figures = np.array([run_task(client, task) for task in TASKS])
    print_header("", *TASKS, "Mean")
    for name, values in zip(_FIGURES, figures.T, strict=True):
        digits = 0 if name.startswith("Sure") else 2
        print_row(name, *(f"{value:.{digits}f}" for value in (*values, values.mean())))


if __name__ == "__main__":
    main()
