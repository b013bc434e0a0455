"""Which names make one row of a glossary, and what people have said of it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from termloom_services.results.concepts import Concepts, Key
from termloom_shared.plain import Json


class JudgedConcepts:
    """What is said of a name holds for all names of its concept, and the latest word counts."""

    def __init__(self, concepts: Concepts, statements: Sequence[Json]) -> None:
        """A statement is a `term` with a `verdict`, `label`, `definition` or `code`; the oldest is first."""
        self.concepts = concepts
        self.linked = cache(lambda key: {name.key: name.term for name in concepts.names_of(key)})
        self.said: dict[Key, Json] = {}  # The fields of each name; its `term` is the name itself.
        keys = concepts.keys([one["term"] for one in statements])
        for statement, key in zip(statements, keys, strict=True):
            for name, term in {key: statement["term"], **self.linked(key)}.items():
                self.said[name] = self.said.get(name, {}) | statement | {"term": term}

    def verdict(self, key: Key) -> str | None:
        return self.said.get(key, {}).get("verdict")

    def terms(self, verdict: str) -> list[str]:
        return [one["term"] for one in self.said.values() if one.get("verdict") == verdict]


class Folding:
    """Puts each name into one concept. The names are the ranked terms, then the `others` that they bring."""

    def __init__(self, judged: JudgedConcepts, terms: Sequence[str]) -> None:
        self._judged = judged
        self.keys = judged.concepts.keys(terms)
        self.others: list[str] = []
        self.said: dict[int, Json] = {}  # By head.
        self.labels: dict[int, str] = {}  # By name, those that people gave.
        self._rows = dict(zip(reversed(self.keys), reversed(range(len(terms))), strict=True))
        self._heads: dict[int, int] = {}

        labels = list({one["label"] for one in judged.said.values() if "label" in one})
        self._label_keys = dict(zip(labels, judged.concepts.keys(labels), strict=True))
        with_verdict = [key for key in judged.said if judged.verdict(key)]
        with_verdict.sort(key=lambda key: self._rows.get(key, len(terms)))
        for key in with_verdict:
            self._gather(self._row(key, judged.said[key]["term"]))
        for key in self.keys[: len(terms)]:
            if key in judged.said or judged.concepts.names_of(key):
                self._gather(self._rows[key])

    def heads(self) -> np.ndarray:
        """For each name, the best ranked one of its concept."""
        heads = np.arange(len(self.keys))
        heads[list(self._heads)] = list(self._heads.values())
        return heads[np.fromiter(map(self._rows.__getitem__, self.keys), int)]

    def _gather(self, row: int) -> None:
        """All names are linked to each other and have one verdict, so a word of two senses joins nothing."""
        if row in self._heads:
            return
        judged, key = self._judged, self.keys[row]
        rows, said = {key: row}, judged.said.get(key, {})
        for other, term in judged.linked(key).items():
            is_alike = judged.verdict(other) == judged.verdict(key)
            if is_alike and self._is_free(other) and rows.keys() <= judged.linked(other).keys():
                rows[other] = self._row(other, term)
        if label := said.get("label"):
            other = self._label_keys[label]
            if other not in rows and (judged.verdict(other) or not self._is_free(other)):
                other = f"{row}\t{label}"  # It is another concept's name, and stays so.
            rows[other] = self._row(other, label)
            self.labels[rows[other]] = label
        self._heads |= dict.fromkeys(rows.values(), head := min(rows.values()))
        self.said[head] = said

    def _is_free(self, key: Key) -> bool:
        return self._rows.get(key) not in self._heads

    def _row(self, key: Key, term: str) -> int:
        if key not in self._rows:
            self._rows[key] = len(self.keys)
            self.keys.append(key)
            self.others.append(term)
        return self._rows[key]
