"""Every method of set expansion beside SetExpan, under one simulated user.

Without `--all`, each kind of vectors is scored by cosine, and each scorer runs on word2vecf's.
"""

import argparse
import statistics

from bench.annotated import corpus_model
from bench.replay import PER_ROUND, Propose, replay
from bench.setexpan import SetExpan
from bench.sets_quality import Class, listed_tasks
from termloom_services.parts import Model
from termloom_services.sets.expand import rank
from termloom_services.sets.ice.spaces import SPACES
from termloom_services.sets.methods import CUT_OFF, DEFAULT, SCORERS
from termloom_services.sets.query import Query
from termloom_shared.errors import InvalidInput

CORPORA = ("bc5cdr", "crossner", "germeval14")
BASELINE = "SetExpan"


def proposer(model: Model, method: str) -> Propose:
    if method == BASELINE:
        return SetExpan(model).propose
    least = 1 if method == DEFAULT else CUT_OFF

    def propose(accepted: list[str], rejected: list[str]) -> list[str]:
        try:
            return rank(model, Query(accepted, rejected, limit=PER_ROUND, min_count=least, method=method))
        except InvalidInput as error:
            if error.code != "unknown_seeds":
                raise
            return []

    return propose


def measure(propose: Propose, classes: list[Class]) -> str:
    sessions = [replay(propose, seeds[at : at + 2], gold) for seeds, gold in classes for at in (0, 2, 4)]
    return " | ".join(
        f"{statistics.mean(one.precision(count) for one in sessions):.2f}" for count in (20, 200)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*")
    parser.add_argument("--all", action="store_true", help="every scorer on every kind of vectors")
    options = parser.parse_args()
    thesis = [f"cosine.{space}" for space in SPACES]
    thesis += [
        f"{scorer}.{space}" for space in (SPACES if options.all else ["word2vecf"]) for scorer in SCORERS[1:]
    ]
    tasks = [task for task in listed_tasks() if task[0] in CORPORA]
    print("| Method |", *(f"{name} p20 | p200 |" for name, _, _ in tasks))
    print("| --- |" + " ---: |" * 2 * len(tasks))
    for method in options.methods or [DEFAULT, BASELINE, *thesis]:
        cells = (
            measure(proposer(corpus_model(name, language), method), classes)
            for name, language, classes in tasks
        )
        print(f"| {method} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
