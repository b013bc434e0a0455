"""On Wikipedia, through a real server: closed lists from three random seeds."""

import argparse
import json
import random
import statistics
from pathlib import Path

from bench.common import built_corpus, data_file, fresh_client
from bench.replay import normalised
from termloom import Corpus

LISTS = ("countries", "capitals", "us_states")
DEPTH, TRIALS = 50, 20


def average_precision(proposed: list[str], groups: list[list[str]]) -> float:
    """Each group of aliases counts once; a second alias is a miss."""
    group_of = {normalised(alias): number for number, group in enumerate(groups) for alias in group}
    found: set[int] = set()
    total = 0.0
    for rank, term in enumerate(proposed, 1):
        if (group := group_of.get(normalised(term))) is not None and group not in found:
            found.add(group)
            total += len(found) / rank
    return total / min(DEPTH, len(groups))


def mean_average_precision(corpus: Corpus, groups: list[list[str]]) -> tuple[int, float]:
    """The number of groups whose first alias is in the corpus, and MAP over those that are no seeds."""
    lacking = {seed["term"] for seed in corpus.expand([group[0] for group in groups], limit=1).unknown}
    present = [group for group in groups if group[0] not in lacking]
    generator, precisions = random.Random(0), []
    for _ in range(TRIALS):
        generator.shuffle(present)
        found = corpus.expand([group[0] for group in present[:3]], limit=DEPTH)
        precisions.append(average_precision([one.term for one in found.candidates], present[3:]))
    return len(present), statistics.mean(precisions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="wiki_en")
    parser.add_argument("--data", type=Path, help="a data folder that keeps the built corpus")
    options = parser.parse_args()
    name = options.corpus
    aliases = json.loads(data_file("sets/wiki_lists.json").read_text("utf-8"))["aliases"]
    with fresh_client(options.data) as client:
        corpus = built_corpus(client, name)
        print(f"| List | Members in {name} | MAP@{DEPTH} |\n| --- | ---: | ---: |")
        for label in LISTS:
            print("| {} | {} | {:.3f} |".format(label, *mean_average_precision(corpus, aliases[label])))


if __name__ == "__main__":
    main()
