"""What people have said of pairs of words, in a thesaurus and in sets, and what follows from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from termloom_services.results.synonym_groups import LARGEST_GROUP, Group, SynonymGroups
from termloom_services.results.thesaurus import Headwords, Link, ThesaurusTables
from termloom_services.results.word_swaps import WordSwaps
from termloom_shared.plain import KnownSynonyms, SetNode
from termloom_shared.spelling import fold, is_acronym, term_key


@dataclass(frozen=True)
class Edit:
    """It holds in both directions. Without a `type`, an accepted pair keeps the suggested one."""

    headword: str
    term: str
    accepted: bool
    type: str | None = None
    as_typed: bool = False  # An added "arms" is not taken for "arm".
    any_case: bool = False  # "VAN" is the corpus's van, unless it has that acronym.
    is_synonym: bool = True  # As far as its judge saw.
    set: str | None = None  # Where it was said, if not in the thesaurus.
    if_suggested: bool = False  # It covers another form of a judged pair, and adds nothing.
    follows: bool = False  # Nobody said it, but it follows from other pairs.
    score: float = 1.0

    def reversed(self) -> "Edit":
        inverse = self.type and Link[self.type.upper()].inverse.type
        return replace(self, headword=self.term, term=self.headword, type=inverse)

    @property
    def joins(self) -> bool:
        return self.accepted and self.is_synonym and self.type in (None, "synonym")


class PairEdits:
    """By the keys of both words. The thesaurus's own come first, and what merely follows last."""

    def __init__(self, tables: ThesaurusTables, edits: Sequence[Edit], sets: Sequence[SetNode]) -> None:
        self.of: dict[str, dict[str, Edit]] = defaultdict(dict)
        self._words, self.groups = tables.words, SynonymGroups(tables, self.verdict_on)
        own = self._add(reversed(edits))  # Of two edits of one pair, the later holds.
        self._cover_forms(own)
        self.judged = self._add(_of_sets(tables, sets)) + own[::-1]
        self._add(_class_links(tables, sets))
        self.swaps = WordSwaps(tables, ((edit.headword, edit.term, edit.joins) for edit in own))
        self._close()

    def between(self, one: str, other: str) -> Edit | None:
        return self.of[one].get(other) if one in self.of else None

    def verdict_on(self, one: str, other: str) -> bool | None:
        """Whether somebody has called them synonyms."""
        edit = self.between(one, other)
        return None if edit is None or edit.follows or (edit.if_suggested and edit.joins) else edit.joins

    def _add(self, edits: Iterable[Edit]) -> list[Edit]:
        """Those that nothing overrules, in their base forms."""
        edits, added = list(edits), []
        any_case = {number for number, edit in enumerate(edits) if edit.any_case}
        pairs = self._words.base_pairs([(edit.headword, edit.term) for edit in edits], any_case)
        for edit, bases in zip(edits, pairs, strict=True):
            headword, term = words = (edit.headword, edit.term) if edit.as_typed else bases
            # An added "mri" is the corpus's MRI.
            first, second = [
                term_key(base if fold(base) == fold(word) else word)
                for word, base in zip(words, bases, strict=True)
            ]
            if self._put(first, second, edit := replace(edit, headword=headword, term=term)):
                added.append(edit)
        return added

    def _put(self, first: str, second: str, edit: Edit) -> bool:
        if first == second or self.between(first, second):
            return False
        self.of[first][second], self.of[second][first] = edit, edit.reversed()
        return True

    def _cover_forms(self, edits: list[Edit]) -> None:
        """A verdict on CVD holds for CVDs. A rejection also holds for other spellings."""
        edits = [edit for edit in edits if not edit.as_typed]
        sides = (_inflections(self._words, [getattr(edit, side) for edit in edits]) for side in _SIDES)
        for edit, *forms in zip(edits, *sides, strict=True):
            first, second = (own if edit.accepted else self._spellings(own) for own in forms)
            if set(first).isdisjoint(second):
                for headword, term in product(first, second):
                    covering = replace(edit, headword=headword, term=term, if_suggested=True)
                    self._put(term_key(headword), term_key(term), covering)

    def _spellings(self, words: list[str]) -> list[str]:
        names = (name for word in words for name in self.groups.links.get(term_key(word), {}).values())
        return words + [name.term for name in names if name.link == Link.VARIANT]

    def _close(self) -> None:
        """Names for one thing have the same synonyms."""
        for key, term in self.groups.terms.items():
            names = self.groups.identical(key, term)
            self._derive({key: names.pop(key)}, names)
        accepted = [(edit.headword, edit.term) for edit in self.judged if edit.joins]
        for pair in (*accepted, *self.swaps.following()):
            first, second = ((term_key(word), word) for word in pair)
            if self.verdict_on(first[0], second[0]) is not False:
                self._derive(*self.groups.join(first, second))

    def _derive(self, names: Group, others: Group) -> None:
        for (first, one), (second, other) in product(names.items(), others.items()):
            if second not in self.groups.links.get(first, ()):
                edit = Edit(
                    one.term, other.term, True, "synonym", follows=True, score=one.chance * other.chance
                )
                self._put(first, second, edit)


_SIDES = ("headword", "term")


def merged_pairs(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Of a member's label and aliases. Very many are paired only with the label."""
    return combinations(names, 2) if len(names) <= LARGEST_GROUP else product(names[:1], names[1:])


def known_edits(known: KnownSynonyms) -> list[Edit]:
    joined = [*known.accepted, *(pair for names in known.merged for pair in merged_pairs(names))]
    return [*(Edit(*pair, True, "synonym") for pair in joined), *(Edit(*pair, False) for pair in known.apart)]


def _inflections(words: Headwords, bases: list[str]) -> list[list[str]]:
    """Each word, with the headwords that the lemmatizer has left apart from it."""
    position, rows = words.find(bases)
    spellings = [
        (at, form)
        for at, forms in zip(position, words.forms.take(rows).to_pylist(), strict=True)
        for form in forms
    ]
    for at, base in enumerate(bases):
        spellings.append((at, base))
        if is_acronym(base[-3:]):
            spellings.append((at, base.removesuffix("s") if base.endswith("s") else f"{base}s"))
    position, rows = words.find([form for _, form in spellings], all_forms=True)
    found = [{base: None} for base in bases]
    columns = position.tolist(), words.term.take(rows).to_pylist(), words.forms.take(rows).to_pylist()
    for number, term, forms in zip(*columns, strict=True):
        at, form = spellings[number]
        if term_key(form) == term_key(term) or (form == bases[at] and form in forms):
            found[at][term] = None
    return list(map(list, found))


def _of_sets(tables: ThesaurusTables, sets: Sequence[SetNode]) -> list[Edit]:
    apart = [Edit(*pair, False, set=node.name) for node in sets for pair in node.apart]
    merged = [
        Edit(*pair, True, "synonym", set=node.name)
        for node in sets
        for member in node.members
        if member["aliases"]
        for pair in merged_pairs([member["term"], *member["aliases"]])
    ]
    return apart + _allowed(tables, merged)


def _class_links(tables: ThesaurusTables, sets: Sequence[SetNode]) -> list[Edit]:
    """For the members that the corpus has."""
    labels, links = {node.name: node.label for node in sets}, list[Edit]()
    for node in sets:
        names = [member["term"] for member in node.members]
        known = [names[at] for at in np.unique(tables.words.find(names)[0])]
        pairs = [(name, node.label) for name in known]
        pairs += [(node.label, labels[node.broader])] if node.broader in labels else []
        links += (Edit(*pair, True, "broader", set=node.name) for pair in pairs)
    return _allowed(tables, links)


def _allowed(tables: ThesaurusTables, edits: list[Edit]) -> list[Edit]:
    """A thesaurus with word lists holds only their words."""
    if not tables.notes.get("coverage"):
        return edits
    found = (tables.words.find([getattr(edit, side) for edit in edits]) for side in _SIDES)
    return [edits[at] for at in np.intersect1d(*(position[tables.listed[rows]] for position, rows in found))]
