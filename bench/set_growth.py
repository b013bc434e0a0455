"""Unattended expansion from three seeds: the stopping rule beside none, and the best stop in hindsight."""

import argparse
import json

import numpy as np

from bench.annotated import corpus_model
from bench.common import data_file
from bench.replay import normalised
from bench.set_methods import CORPORA
from bench.sets_quality import Class, held_out_tasks, listed_tasks
from termloom_services.parts import Model
from termloom_services.sets.growth import grow
from termloom_services.sets.query import Query

SIZE = 300
CLOSED_LISTS = {
    "countries": ["france", "japan", "brazil", "kenya", "peru", "norway"],
    "us_states": ["texas", "ohio", "oregon", "alabama", "maine", "utah"],
}


def measure(model: Model, classes: list[Class]) -> str:
    """Terms added and their precision, averaged over the runs (that add any).

    The best stop in hindsight is where right less wrong terms is largest.
    """
    runs = []
    for seeds, gold in classes:
        members = set(map(normalised, gold))
        for query in (Query(seeds[:3]), Query(seeds[3:6])):
            stopped = len(grow(model, query, SIZE)["added"])
            added = grow(model, query, SIZE, stop_at_drift=False)["added"]
            right = np.cumsum([0, *(normalised(one["term"]) in members for one in added)])
            best = np.argmax(2 * right - np.arange(len(right)))
            runs.append(
                [(stop, right[stop] / stop if stop else np.nan) for stop in (stopped, len(added), best)]
            )
    return " | ".join(f"{added:.0f} at {precision:.2f}" for added, precision in np.nanmean(runs, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wikipedia", action="store_true", help="add the closed lists on wiki_en_5m")
    options = parser.parse_args()
    tasks = [(task[0], *task) for task in listed_tasks() if task[0] in CORPORA]
    tasks += [(f"{task[0]} (held out)", *task) for task in held_out_tasks()]
    if options.wikipedia:
        lists = json.loads(data_file("sets/wiki_lists.json").read_text("utf-8"))["classes"]
        tasks += [
            (label, "wiki_en_5m", "en", [(seeds, lists[label])]) for label, seeds in CLOSED_LISTS.items()
        ]
    print(f"| Sets | Stopping rule | No rule, to {SIZE} | Best in hindsight |\n| --- | ---: | ---: | ---: |")
    for label, name, language, classes in tasks:
        print(f"| {label} | {measure(corpus_model(name, language), classes)} |", flush=True)


if __name__ == "__main__":
    main()
