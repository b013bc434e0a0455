"""Annotated corpora as tagging tasks. Sets grow on two thirds of the documents, and tag the other third."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bench.common import data_file, read_rows
from bench.replay import Propose, Session, normalised, replay
from bench.sets_quality import HELD_OUT

Mention = tuple[int, str, int, int]  # The new document's number, the class, and its characters.

_PARTLY_MARKED = ("ade",)  # Only sentences with a relation have entities, so only those are scored.


@dataclass(frozen=True)
class TaggingTask:
    corpus: str
    language: str
    classes: list[str]
    known: list[dict]
    new: list[dict]
    analyzer: str = "spacy"

    @property
    def texts(self) -> list[str]:
        return [document["text"] for document in self.new]

    def judge(self, label: str, propose: Propose) -> Session:
        """From the two commonest plain names, as a user would think of them."""
        names = (name.lower() for _, name in _mentions(self.known, [label]))
        counts = Counter(name for name in names if len(name) > 3 and name.replace(" ", "").isalpha())
        gold = [name for _, name in _mentions(self.known + self.new, [label])]
        return replay(propose, [name for name, _ in counts.most_common(2)], gold)

    def scores(self, found: set[Mention]) -> list[float]:
        """Precision, recall and F1 of exact spans, and the recall of names that the known documents lack."""
        gold = dict(_mentions(self.new, self.classes))
        seen = {normalised(name) for _, name in _mentions(self.known, self.classes)}
        unseen = {mention for mention, name in gold.items() if normalised(name) not in seen}
        hits = len(found & gold.keys())
        f1 = 2 * hits / (len(found) + len(gold))
        return [hits / max(1, len(found)), hits / len(gold), f1, len(found & unseen) / max(1, len(unseen))]


def listed_classes() -> dict[str, tuple[str, list[str]]]:
    """The language and classes of each corpus that the tagger was developed on."""
    tasks = json.loads(data_file("tasks.json").read_text("utf-8"))["tagging"]
    return {name: (task["language"], task["classes"]) for name, task in tasks.items()}


def tagging_task(corpus: str, most: int | None = None, chosen: list[str] | None = None) -> TaggingTask:
    language, classes = (listed_classes() | HELD_OUT)[corpus]
    folder = "relations" if corpus in HELD_OUT else "mentions"
    documents = list(read_rows(data_file(f"{folder}/{corpus}.jsonl.gz")))[:most]
    known = [document for number, document in enumerate(documents) if number % 3]
    new = [document for document in documents[::3] if document["entities"] or corpus not in _PARTLY_MARKED]
    return TaggingTask(corpus, language, chosen or classes, known, new)


def _mentions(documents: Iterable[dict], classes: list[str]) -> Iterator[tuple[Mention, str]]:
    for number, document in enumerate(documents):
        for one in document["entities"]:
            if one["type"] in classes:
                yield (
                    (number, one["type"], one["start"], one["end"]),
                    document["text"][one["start"] : one["end"]],
                )
