"""Links each short form to its long forms, and says which of those links are safe."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.corpus.abbreviations import singular
from termloom_services.corpus.concepts.linking.brackets import SpeltOut, spelt_out
from termloom_services.corpus.concepts.linking.clues import family_of
from termloom_services.corpus.concepts.linking.found import Found, FoundLinks, LinkSource
from termloom_services.corpus.concepts.linking.glosses import confirmed
from termloom_services.corpus.concepts.linking.long_forms import ShortFormSense, are_spellings, group_senses
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.linking.spellings import variant
from termloom_services.corpus.concepts.links import SURE, Doubt, NameLink, engine_words

_STRAY = 1 / 8  # The share of a short form's documents that may mean something else by it.
# The share of short forms with a second meaning, by their letters, until a corpus shows its own.
_AMBIGUITY = {2: 0.6, 3: 0.25, 4: 0.1}
_PRIOR_WEIGHT = 10
_SETTLED = 8  # Documents.
_WORD_SAMPLE = 200  # Occurrences of a word that is spelt like a short form.
_SPOKEN = re.compile(r"^(?=.{3}).*[^b-df-hj-np-tv-xz]")  # Dictionaries list abbreviations too: dx, psp.
_CHANCES = {Doubt.NONE: SURE, Doubt.ORDINARY_WORD: SURE, Doubt.LOOSE_FIT: 0.5}


@dataclass(frozen=True)
class _ShortForm:
    """All that an engine with a stemmer takes for one: ADR, ADRs and Adr."""

    family: int
    name: str
    senses: list[ShortFormSense]  # The commonest first.
    documents: set[int]
    is_word: bool
    is_name: bool  # The corpus has Bach more often than BACH.

    @property
    def letters(self) -> int:
        return min(max(sum(map(str.isalnum, singular(self.name))), min(_AMBIGUITY)), max(_AMBIGUITY))

    @cached_property
    def rivals(self) -> int:
        """The documents that mean something else than the commonest sense."""
        return sum(len(sense.meant_in) for sense in self.senses[1:] if sense.is_sound)

    @property
    def is_redefined(self) -> bool:
        return sum(len(sense.defined_in) for sense in self.senses) > 1


def abbreviation_links(
    names: Names, definitions: list[SpeltOut], glosses: list[SpeltOut], others: FoundLinks
) -> Iterator[Found]:
    """For families whose clues are all given. They and the `others` show how ambiguous short forms are."""
    shorts = list(_short_forms(names, spelt_out(names, definitions) + confirmed(names, glosses)))
    ambiguity = {letters: _ambiguity(shorts, others, letters) for letters in _AMBIGUITY}
    for short in shorts:
        letters = short.letters * short.is_redefined
        for rank, link in enumerate(_links(names, short, ambiguity[short.letters])):
            yield Found(
                link, LinkSource.SHORT_FORM, short.family, 0, rank, 0 if rank else letters, short.rivals > 0
            )


def _links(names: Names, short: _ShortForm, ambiguity: float) -> Iterator[NameLink]:
    for sense in short.senses:
        main, shared_doubt = sense.forms[0], _doubt(short, sense, ambiguity)
        for form in sense.forms:
            is_spelling = form is main or are_spellings(main.name, form.name, names.language)
            is_rare = shared_doubt != Doubt.AMBIGUOUS and not is_spelling and len(form.defined_in) < 2
            doubt = Doubt.RARE_SENSE if is_rare else shared_doubt
            chance = _CHANCES.get(doubt, 0.85)
            yield NameLink(form.name, short.name, True, chance, chance == SURE, doubt)
            if form is not main and is_spelling and doubt and _differ_by_a_letter(main.name, form.name):
                yield variant(main.name, form.name, sure=True)


def _differ_by_a_letter(one: str, other: str) -> bool:
    """Or by a space: a hyphen in its place needs no link."""
    return Levenshtein.distance(*(" ".join(engine_words(name)) for name in (one, other))) == 1


def _doubt(short: _ShortForm, sense: ShortFormSense, ambiguity: float) -> Doubt:
    if not sense.is_sound:
        return Doubt.LOOSE_FIT
    if short.rivals > _STRAY * (short.rivals + len(short.senses[0].meant_in)):
        return Doubt.AMBIGUOUS
    if sense is not short.senses[0]:
        return Doubt.RARE_SENSE
    silent = len(short.documents) - len(sense.meant_in) - short.rivals
    # Each document that agrees makes it less likely that a silent one does not.
    risk = ambiguity / len(sense.meant_in) ** 0.5
    if short.letters > 2 and " " in sense.forms[0].name:  # Initials, which writers often leave unexplained.
        risk /= 2
    if silent * (1 if short.is_name else risk) > _STRAY * len(short.documents):
        return Doubt.UNEXPLAINED
    return Doubt.ORDINARY_WORD if short.is_word else Doubt.NONE


def _ambiguity(shorts: list[_ShortForm], others: FoundLinks, letters: int) -> float:
    """A manual keeps to one meaning of a short form, and an encyclopedia does not."""
    own = [one.rivals > 0 for one in shorts if one.letters == letters and one.is_redefined]
    ambiguous = np.append(own, others.has_rivals[others.letters == letters])
    return float(ambiguous.sum() + _PRIOR_WEIGHT * _AMBIGUITY[letters]) / (len(ambiguous) + _PRIOR_WEIGHT)


def _short_forms(names: Names, definitions: list[SpeltOut]) -> Iterator[_ShortForm]:
    families = {short: family_of(short) for short in {one.short for one in definitions}}
    by_short: dict[int, list[SpeltOut]] = defaultdict(list)
    for one in definitions:
        by_short[families[one.short]].append(one)
    shorts = sorted(set(map(singular, families)))
    lowered = sorted({short.lower() for short in shorts})
    documents = names.documents([*shorts, *(one.long for one in definitions)])
    # A word's documents need only be told up to a share of the short form's, so a sample mostly does.
    in_much_use = [short.lower() for short in shorts if len(documents[short]) > _WORD_SAMPLE]
    as_words = names.documents(lowered, _WORD_SAMPLE) | names.documents(in_much_use)
    listed = dict(zip(lowered, are_common_words(names.text.language, lowered), strict=True))
    spellings = [*(short.title() for short in lowered), *shorts]
    counts = dict(zip(spellings, names.token_counts(spellings).tolist(), strict=True))
    for family, some in by_short.items():
        written = Counter(singular(one.short) for one in some)
        name, defined_in = written.most_common(1)[0][0], {one.document for one in some}
        used_in = defined_in.union(*(documents[short] for short in written))
        as_word = len(as_words[name.lower()] - used_in)
        # Queries have words that the corpus lacks, so a dictionary's word must be a settled short form.
        if len(defined_in) < 2 and len(used_in) < _SETTLED:
            is_word = as_word > 0 or (listed[name.lower()] and bool(_SPOKEN.search(name.lower())))
        else:
            is_word = as_word > max(1, _STRAY * len(used_in)) or name.lower() in names.function_words
        is_name = name.title() not in written and counts[name.lower().title()] > max(1, counts[name])
        if not counts[name] and all(one.short != name for one in some):
            name += "s"  # The text has only the plural.
        yield _ShortForm(
            family,
            name,
            group_senses(some, documents, used_in - defined_in, names.language),
            used_in,
            is_word,
            is_name,
        )
