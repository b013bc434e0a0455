"""Which names make one row of a glossary, and what people have said of it."""

from collections.abc import Sequence
from functools import cache

from termloom_services.results.concepts import Concepts, Key
from termloom_shared.plain import Json


class JudgedConcepts:
    """What is said of a name holds for all names of its concept, and the latest word counts."""

    def __init__(self, concepts: Concepts, statements: Sequence[Json]) -> None:
        """A statement is a `term` with a `verdict`, `label`, `definition` or `code`; the oldest is first."""
        self._linked = cache(lambda key: {name.key: name.term for name in concepts.names_of(key)})
        self._taken: set[Key] = set()
        self.said: dict[Key, Json] = {}  # The fields of each name; its `term` is the name itself.
        for statement, key in zip(
            statements, concepts.keys([one["term"] for one in statements]), strict=True
        ):
            for name, term in {key: statement["term"], **self._linked(key)}.items():
                self.said[name] = self.said.get(name, {}) | statement | {"term": term}
        labels = list({one["label"] for one in self.said.values() if "label" in one})
        self._label_keys = dict(zip(labels, concepts.keys(labels), strict=True))

    def verdict(self, key: Key) -> str | None:
        return self.said.get(key, {}).get("verdict")

    def terms(self, verdict: str) -> list[str]:
        return [one["term"] for one in self.said.values() if one.get("verdict") == verdict]

    def take_concept(self, key: Key, term: str) -> dict[Key, str]:
        """The names of a concept, of which no earlier one has any; none if that has `key`.

        All are linked to each other and have one verdict, so a word of two senses joins no two concepts.
        """
        if key in self._taken:
            return {}
        names, verdict = {key: term}, self.verdict(key)
        for other, name in self._linked(key).items():
            is_free = other not in self._taken and self.verdict(other) == verdict
            if is_free and names.keys() <= self._linked(other).keys():
                names[other] = name
        if label := self.said.get(key, {}).get("label"):
            other = self._label_keys[label]
            if other not in self._taken and self.verdict(other) in (None, verdict):
                names.setdefault(other, label)
        self._taken.update(names)
        return names
