"""Runs BREDS on one task, in its own environment: python breds_driver.py FOLDER."""

import contextlib
import json
import os
import signal
import sys
import time

import numpy as np
from breds.bootstrapping import BREDS

SIMILARITIES, CONFIDENCES, SUPPORTS = (0.5, 0.6, 0.7, 0.8, 0.9), (0.5, 0.7, 0.9), (2, 4)


class QuickBREDS(BREDS):
    """The same arithmetic on a matrix, so that the thresholds can be searched. It is never timed."""

    def similarity_all(self, tpl, extraction_pattern):
        if getattr(extraction_pattern, "size", 0) != len(extraction_pattern.tuples):
            extraction_pattern.size = len(extraction_pattern.tuples)
            extraction_pattern.matrix = np.array([one.unit for one in extraction_pattern.tuples])
        scores = extraction_pattern.matrix @ tpl.unit
        if 2 * (scores >= self.config.threshold_similarity).sum() >= len(scores):
            return True, max(float(scores.max()), 0.0)
        return False, 0.0


def make(kind, order, similarity, confidence, support):
    """With no configuration file, the contexts' weights are 0, 1 and 0."""
    system = kind("vectors.bin", None, f"seeds-{order}.txt", None, similarity, confidence, 2)
    system.config.min_pattern_support = support
    return system


def tuples_of(order):
    system = make(BREDS, order, 0.6, 0.6, 2)
    started = time.process_time()
    vectors = system.config.read_word2vec("vectors.bin")
    loading = time.process_time() - started
    system.config.read_word2vec = lambda _: vectors
    system.generate_tuples("sentences.txt")
    os.remove("processed_tuples.pkl")  # noqa: PTH107
    seconds = time.process_time() - started - loading
    for one in system.processed_tuples:
        one.unit = one.bet_vector / (np.linalg.norm(one.bet_vector) or 1)
    return system.processed_tuples, seconds


def bootstrap(kind, order, tuples, settings):
    system = make(kind, order, *settings)
    system.processed_tuples, system.write_relationships_to_disk = tuples, lambda: None
    with contextlib.suppress(SystemExit):  # That is how it says that it found nothing.
        system.init_bootstrap()
    # Equal wordings of one pair are one key there, and here each counts in its own sentence.
    confidence = {one: one.confidence for one in system.candidate_tuples}
    sides = 1 if order == "forward" else -1
    return [
        (one.sentence, *(one.ent1, one.ent2)[::sides], confidence[one]) for one in tuples if one in confidence
    ]


def stop(*_):
    raise TimeoutError


def main():
    os.chdir(sys.argv[1])
    answers, sys.stdout = sys.stdout, sys.stderr
    tuples = {order: tuples_of(order) for order in ("forward", "backward")}

    def run(kind, settings):
        return [
            row for order, (found, _) in tuples.items() for row in bootstrap(kind, order, found, settings)
        ]

    grid = [(s, c, n) for s in SIMILARITIES for c in CONFIDENCES for n in SUPPORTS]
    print(json.dumps([[settings, run(QuickBREDS, settings)] for settings in grid]), file=answers, flush=True)
    best, limit = json.loads(input())
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, limit)
    started = time.process_time()
    with contextlib.suppress(TimeoutError):
        run(BREDS, best)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(
        json.dumps([sum(seconds for _, seconds in tuples.values()), time.process_time() - started]),
        file=answers,
    )


if __name__ == "__main__":
    main()
