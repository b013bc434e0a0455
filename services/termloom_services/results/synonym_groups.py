"""Joins names into concepts: by the text's sure links, and by accepted pairs that share a sense."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termloom_services.results.thesaurus import Link, ThesaurusTables
from termloom_shared.spelling import is_acronym, term_key

LARGEST_GROUP = 30
# Two words of one sense are at least this alike, relative to how alike each is to the word between them.
SAME_SENSE = 0.55
_IDENTITIES = (Link.VARIANT, Link.ABBREVIATION, Link.LONG_FORM)


class GroupedName(NamedTuple):
    term: str
    chance: float = 1.0  # That it belongs to its group.
    link: Link = Link.SYNONYM


Group = dict[str, GroupedName]  # By key.


class SynonymGroups:
    """`verdict_on` says of two keys whether somebody has called them synonyms, or None."""

    def __init__(self, tables: ThesaurusTables, verdict_on: Callable[[str, str], bool | None]) -> None:
        self._tables, self._verdict_on = tables, verdict_on
        self._joined: dict[str, Group] = {}
        self.links: dict[str, Group] = defaultdict(dict)  # The sure ones of each word.
        self.terms: dict[str, str] = {}
        found = tables.suggestions.take(np.flatnonzero(tables.suggestions.sure))
        found = found.take(np.isin(found.link, _IDENTITIES) & tables.listed[found.row])
        terms = (tables.words.term.take(rows).to_pylist() for rows in (found.row, found.target))
        for headword, term, link, score in zip(
            *terms, found.link.tolist(), found.score.tolist(), strict=True
        ):
            self.terms[key := term_key(headword)] = headword
            self.links[key][term_key(term)] = GroupedName(term, score, Link(link))

    def of(self, key: str, term: str) -> Group:
        return self._joined.get(key) or self.identical(key, term)

    def identical(self, key: str, term: str) -> Group:
        """The word and those that sure links lead to."""
        found = {key: GroupedName(term)}
        for current in (queue := [key]):
            for other, name in self.links.get(current, {}).items():
                if (
                    other not in found
                    and len(found) < LARGEST_GROUP
                    and self._verdict_on(current, other) is not False
                ):
                    found[other] = name._replace(chance=name.chance * found[current].chance)
                    queue.append(other)
        return found

    def join(self, first: tuple[str, str], second: tuple[str, str]) -> tuple[Group, Group]:
        """Takes an accepted pair's keys and terms. Gives the names on either side that it makes synonyms."""
        one, other = self.of(*first), self.of(*second)
        if one.keys() & other.keys():
            return {}, {}
        verdicts = [self._verdict_on(a, b) for a in one for b in other]
        own = self.identical(*first), self.identical(*second)
        # One yes, on a name that fits both, must not make two concepts one.
        is_attested = len(one) == len(own[0]) or len(other) == len(own[1]) or verdicts.count(True) > 1
        fits = len(one) + len(other) <= LARGEST_GROUP and False not in verdicts and is_attested
        if (
            fits
            and self._has_one_sense(first, one, second[1])
            and self._has_one_sense(second, other, first[1])
        ):
            self._joined |= dict.fromkeys(whole := one | other, whole)
            return one, other
        return own

    def _has_one_sense(self, word: tuple[str, str], group: Group, new: str) -> bool:
        """Whether a word's new synonym is one of its earlier ones too. A phrase seldom has two senses."""
        key, term = word
        own = self.identical(key, term)
        earlier = [name.term for other, name in group.items() if other not in own]
        if not earlier or any(" " in name.term for name in own.values()):
            return True
        position, rows = self._tables.words.find([term, new, *earlier])
        known, first = np.unique(position, return_index=True)
        if is_acronym(term) or len(known) < 3 or known[1] != 1:
            return False
        between, added, *others = self._tables.vectors[rows[first]]
        rest = np.mean(others, axis=0)
        return added @ rest >= SAME_SENSE * np.sqrt(max(between @ added, 0.05) * max(between @ rest, 0.05))
