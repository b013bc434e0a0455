"""Builds `NameLinks`."""

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.strings import strings
from termloom_services.corpus.concepts.linking.compounds import joined_spellings
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.linking.phrasings import Phrasings
from termloom_services.corpus.concepts.linking.short_forms import abbreviation_links
from termloom_services.corpus.concepts.linking.spellings import word_spellings
from termloom_services.corpus.concepts.links import Doubt, NameLink, NameLinks
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_shared.plain import Progress, no_progress
from termloom_shared.spelling import fold


def link_names(text: Text, words: Words, terms: TermIndex, *, progress: Progress = no_progress) -> NameLinks:
    names = Names(text, words, terms)
    abbreviations = list(abbreviation_links(names))
    progress(1, 3)
    spellings = list(word_spellings(names))
    progress(2, 3)
    phrasings = Phrasings(names)
    links = [*abbreviations, *spellings, *joined_spellings(names), *phrasings.reordered()]
    following = [
        *phrasings.respelt([one for one in spellings if one.sure]),
        *phrasings.abbreviated(abbreviations),
    ]
    # An engine applies the longest rule only, which hides those for its words.
    in_rules = {fold(name) for one in links if not one.doubt for name in one[:2]}
    for one in following:
        is_hidden = one.doubt == Doubt.IMPLIED and not in_rules.isdisjoint(map(fold, one[:2]))
        links.append(one._replace(doubt=Doubt.NONE) if is_hidden else one)
    return _table(links)


def _table(links: list[NameLink]) -> NameLinks:
    """Of two links between the same names, the less doubtful stays."""
    distinct: dict[frozenset[str], NameLink] = {}
    for link in sorted(links, key=lambda one: (not one.sure, bool(one.doubt))):
        distinct.setdefault(frozenset(map(fold, link[:2])), link)
    rows = sorted(link for pair, link in distinct.items() if len(pair) == 2)
    return NameLinks(
        strings([one.full for one in rows]),
        strings([one.other for one in rows]),
        np.array([one.is_abbreviation for one in rows], bool),
        np.array([one.chance for one in rows], np.float32),
        np.array([one.sure for one in rows], bool),
        np.array([one.doubt for one in rows], np.uint8),
    )
