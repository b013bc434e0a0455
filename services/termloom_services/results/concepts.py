"""Which names are one concept: by the text's sure links, and by what people have merged."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain
from typing import NamedTuple
from weakref import ref

from termloom_services.corpus.concepts.links import NameLinks
from termloom_services.corpus.matching import count_matches
from termloom_services.corpus.words import Words
from termloom_shared.plain import InText, KnownSynonyms
from termloom_shared.spelling import term_key

Key = int | str  # A name shares it with its inflections, as far as the corpus tells them.

_NAMES_AT_ONCE, _MOST_ALL_LINKED = 50_000, 200
FAR_COMMONER = 20  # Then a short form is the label: JSON.
NO_TEXT = InText("", lambda names: [False] * len(names))


@dataclass
class Concept:
    """As it is published. `id` is letters and digits, and `broader` and `related` hold the ids of others."""

    id: str
    label: str
    names: list[str] = field(default_factory=list)  # Its synonyms and abbreviations.
    guesses: list[str] = field(default_factory=list)  # Further labels, which say nothing of its identity.
    forms: list[str] = field(default_factory=list)  # Inflections.
    definition: str | None = None
    codes: list[str] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    replaces: list[str] = field(default_factory=list)  # The ids of concepts that were merged into it.
    anchor: str | None = None  # What it is known by when all its names have changed.

    def link(self, other: "Concept", type: str) -> None:
        """`type` is what the other is to it."""
        low, high = (other, self) if type == "narrower" else (self, other)
        (low.broader if type in ("broader", "narrower") else low.related).append(high.id)


class LinkedBy(IntEnum):
    THESAURUS = 0
    SET = 1
    TEXT = 2


class Name(NamedTuple):
    term: str
    key: Key
    linked_by: LinkedBy


class Concepts:
    """The text's links chain, as they are identities. People's do not: a word may have two senses."""

    def __init__(
        self, known: KnownSynonyms, words: Words | None = None, links: NameLinks | None = None
    ) -> None:
        self.known, self._words = known, words
        graph = next((graph for graph in tuple(_recent) if graph.is_of(known, words, links)), None)
        if graph is None:
            _recent.append(graph := _Graph(known, words, links))
        self._graph = graph

    def __bool__(self) -> bool:
        return bool(self._graph.spelled)

    def keys(self, terms: Sequence[str]) -> list[Key]:
        return _keys(self._words, terms)

    def names_of(self, key: Key) -> list[Name]:
        """The concept's other names, those that people gave first."""
        graph = self._graph
        if key not in graph.spelled:
            return []
        own = graph.identical([key])
        found: dict[Key, LinkedBy] = {}
        for linked_by, group in sorted(
            chain.from_iterable(graph.groups.get(one, ()) for one in own), key=_first
        ):
            found |= {other: linked_by for other in group if other not in found}
        for other in graph.identical([*own, *found]):
            found.setdefault(other, LinkedBy.TEXT)
        return [
            Name(graph.spelled[other], other, linked_by)
            for other, linked_by in found.items()
            if other != key and not self.are_apart(key, other)
        ]

    def are_apart(self, one: Key, other: Key) -> bool:
        """Whether somebody has said that they are no synonyms."""
        return (one, other) in self._graph.apart

    def is_secondary(self, key: Key) -> bool:
        """Whether it is a short form, the rarer spelling or an alias, and so a poorer label."""
        return key in self._graph.secondary


class _Graph:
    """It holds no mapped file, which would stay on the disk after a deletion."""

    def __init__(self, known: KnownSynonyms, words: Words | None, links: NameLinks | None) -> None:
        self._sources = [None if one is None else ref(one) for one in (known, words, links)]
        self.spelled: dict[Key, str] = {}
        self.groups: dict[Key, list[tuple[LinkedBy, list[Key]]]] = defaultdict(list)
        self.secondary: set[Key] = set()
        self._identities: dict[Key, list[Key]] = defaultdict(list)
        self.apart = {(a, b) for pair in _keyed(words, known.apart) for a, b in (pair, pair[::-1])}

        sure = [links.full.filter(links.sure), links.other.filter(links.sure)] if links else []
        pairs = list(zip(*(column.to_pylist() for column in sure), strict=True))
        merged = [part for names in known.merged for part in _parts(names)]
        sources = (LinkedBy.THESAURUS, known.accepted), (LinkedBy.SET, merged), (LinkedBy.TEXT, pairs)
        for linked_by, groups in sources:
            for terms, keys in zip(groups, _keyed(words, groups), strict=True):
                if linked_by == LinkedBy.TEXT and (keys[0], keys[1]) in self.apart:
                    continue
                self.secondary.update(key for key in keys if key != keys[0])
                for term, key in zip(terms, keys, strict=True):
                    self.spelled.setdefault(key, term)
                    if linked_by == LinkedBy.TEXT:
                        self._identities[key] += keys
                    else:
                        self.groups[key].append((linked_by, keys))

    def is_of(self, *sources: object) -> bool:
        return all(
            source is None if own is None else own() is source is not None
            for own, source in zip(self._sources, sources, strict=True)
        )

    def identical(self, keys: Iterable[Key]) -> list[Key]:
        """The keys, and all that the text links to them."""
        found = list(dict.fromkeys(keys))
        seen = set(found)
        for key in found:
            for other in self._identities.get(key, ()):
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found


_recent: deque[_Graph] = deque(maxlen=8)


def in_text(model_id: str, words: Words) -> InText:
    def has(names: list[str]) -> list[bool]:
        return [bool(count) for some in _batches(names) for count in count_matches(words, some)]

    return InText(model_id, has)


def _parts(names: list[str]) -> list[list[str]]:
    """Very many names of one member are linked only to its label."""
    return [names] if len(names) <= _MOST_ALL_LINKED else [[names[0], alias] for alias in names[1:]]


def _batches(terms: Sequence[str]) -> Iterator[Sequence[str]]:
    return (terms[first : first + _NAMES_AT_ONCE] for first in range(0, len(terms), _NAMES_AT_ONCE))


def _first(item: tuple[LinkedBy, list[Key]]) -> LinkedBy:
    return item[0]


def _keys(words: Words | None, terms: Sequence[str]) -> list[Key]:
    if words is None:
        return list(map(term_key, terms))
    keys: list[Key] = []
    for some in _batches(terms):
        readings = words.read(some, as_list=False)
        found = readings.likeliest(readings.keys()).tolist()
        keys += (key or term_key(term) for term, key in zip(some, found, strict=True))
    return keys


def _keyed(words: Words | None, groups: Sequence[Sequence[str]]) -> Iterator[list[Key]]:
    keys = iter(_keys(words, list(chain.from_iterable(groups))))
    return ([next(keys) for _ in group] for group in groups)
