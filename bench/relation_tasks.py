"""Annotated corpora as relation tasks, and a simulated user who judges by their gold."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np

from bench.common import data_file, read_rows
from bench.folder_model import FolderModel
from bench.replay import plain
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.definition import Definition, Rival
from termloom_services.relations.pipeline import learn, prepare
from termloom_services.results.mentions import describe_mentions
from termloom_services.results.relations import Selection, selected_rows

Key = tuple[str, str, str]  # Document, head, tail.

ROUNDS, PER_ROUND = 3, 20


@dataclass(frozen=True)
class Task:
    corpus: str
    language: str
    name: str
    heads: Counter[str]
    tails: Counter[str]
    mentions: list[Key]
    types: tuple[list[str], list[str]]  # Of the heads and the tails.

    @property
    def gold(self) -> set[Key]:
        return {(document, plain(head), plain(tail)) for document, head, tail in self.mentions}

    def commonest_pairs(self) -> list[list[str]]:
        return [list(pair) for pair, _ in Counter(mention[1:] for mention in self.mentions).most_common(5)]

    def random_pairs(self, seed: int) -> list[list[str]]:
        return [list(mention[1:]) for mention in random.Random(seed).sample(self.mentions, 5)]

    def definition(self, **seeds: object) -> Definition:
        # As in a stored set, one spelling stands for all that differ in case.
        sides = (
            {name.lower(): name for name in sorted(names, reverse=True)} for names in (self.heads, self.tails)
        )
        head, tail = (Argument({name: [] for name in sorted(side.values())}) for side in sides)
        return Definition(head, tail, **seeds)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float
    outcomes: tuple[
        tuple[float, bool], ...
    ] = ()  # Each scored candidate's confidence, and whether it is true.

    @staticmethod
    def of(found: set[Key], gold: set[Key], seeds: list[list[str]]) -> "Score":
        given = {(plain(head), plain(tail)) for head, tail in seeds}
        found, gold = ({key for key in keys if key[1:] not in given} for keys in (found, gold))
        hits = len(found & gold)
        return Score(hits / max(len(found), 1), hits / len(gold), 2 * hits / (len(found) + len(gold)))


@cache
def read_lines(name: str) -> list[dict]:
    return list(read_rows(data_file(f"{name}.jsonl.gz")))


def make_task(corpus: str, language: str, types: list[str], head: list[str], tail: list[str]) -> Task:
    documents = read_lines(f"relations/{corpus}")

    def text(document: dict, entity: dict) -> str:
        return document["text"][entity["start"] : entity["end"]]

    names = (
        Counter(text(d, e) for d in documents for e in d["entities"] if e["type"] in kinds)
        for kinds in (head, tail)
    )
    mentions = {
        (d["id"], text(d, d["entities"][r["head"]]), text(d, d["entities"][r["tail"]]))
        for d in documents
        for r in d["relations"]
        if r["type"] in types
    }
    return Task(corpus, language, types[0], *names, sorted(mentions), (head, tail))


def sharing_task(corpus: str, language: str, types: list[str], side: str, kind: str) -> Task:
    """A symmetric relation: two arguments on one side have one partner. The gold is in the text's order."""
    mentions = set()
    for document in read_lines(f"relations/{corpus}"):
        spans = defaultdict(set)
        for relation in document["relations"]:
            entity, partner = (
                document["entities"][relation[side]],
                relation["tail" if side == "head" else "head"],
            )
            if relation["type"] in types and entity["type"] == kind:
                spans[partner].add((entity["start"], entity["end"]))
        for group in spans.values():
            names = [document["text"][start:end] for start, end in sorted(group)]
            mentions |= {(document["id"], a, b) for a, b in combinations(names, 2) if plain(a) != plain(b)}
    return replace(make_task(corpus, language, types, [kind], [kind]), mentions=sorted(mentions))


def listed_tasks() -> list[Task]:
    listed = json.loads(data_file("tasks.json").read_text("utf-8"))["relations"]
    return [
        make_task(name, one["language"], **relation)
        for name, one in listed.items()
        for relation in one["relations"]
    ]


def replay(
    model: FolderModel,
    definition: Definition,
    gold: set[Key],
    rounds: int = ROUNDS,
    with_outcomes: bool = False,
    rivals: Sequence[Rival] = (),
    judgements: dict[str, bool] | None = None,
) -> tuple[Score, Score]:
    """From the seeds alone, and after the rounds. Seed pairs and judged mentions are not scored.

    An empty dict as `judgements` receives those that are made.
    """
    scope = prepare(model, definition, rivals=rivals)
    indexed = scope.candidates
    judgements = {} if judgements is None else judgements
    judged: set[Key] = set()
    results = []

    def keyed(rows: np.ndarray) -> dict[str, Key]:
        described = describe_mentions(indexed.mentions, scores, rows)
        return {
            m["id"]: (m["document"], plain(m["head"]["text"]), plain(m["tail"]["text"])) for m in described
        }

    for done in range(rounds + 1):
        scores = learn(indexed, scope.seeds, judgements, model).scores
        if done in (0, rounds):
            found = set(keyed(selected_rows(indexed.mentions, scores, Selection())).values())
            rows = (
                selected_rows(indexed.mentions, scores, Selection(0)) if with_outcomes else np.zeros(0, int)
            )
            rated = zip(scores.confidence[rows].tolist(), keyed(rows).values(), strict=True)
            outcomes = tuple((confidence, key in gold) for confidence, key in rated if key not in judged)
            results.append(
                replace(Score.of(found - judged, gold - judged, definition.seed_pairs), outcomes=outcomes)
            )
        asked = keyed(scores.questions[: PER_ROUND if done < rounds else 0])
        judged |= set(asked.values())
        judgements |= {one: key in gold for one, key in asked.items()}
    return results[0], results[-1]
