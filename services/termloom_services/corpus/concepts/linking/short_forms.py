"""Links each short form to its long forms, and says which of those links are safe."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.corpus.abbreviations import singular
from termloom_services.corpus.concepts.linking.brackets import SpeltOut, spelt_out
from termloom_services.corpus.concepts.linking.glosses import glossed
from termloom_services.corpus.concepts.linking.long_forms import ShortFormSense, are_spellings, group_senses
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.linking.spellings import variant
from termloom_services.corpus.concepts.links import SURE, Doubt, NameLink, engine_words
from termloom_shared.spelling import fold

_STRAY = 1 / 8  # The share of a short form's documents that may mean something else by it.
# The share of short forms with a second meaning, by their letters, until a corpus shows its own.
_AMBIGUITY = {2: 0.6, 3: 0.25, 4: 0.1}
_PRIOR_WEIGHT = 10
_SETTLED = 8  # Documents.
_SPOKEN = re.compile(r"^(?=.{3}).*[^b-df-hj-np-tv-xz]")  # Dictionaries list abbreviations too: dx, psp.
_CHANCES = {Doubt.NONE: SURE, Doubt.ORDINARY_WORD: SURE, Doubt.LOOSE_FIT: 0.5}


@dataclass(frozen=True)
class _ShortForm:
    """All that an engine with a stemmer takes for one: ADR, ADRs and Adr."""

    name: str
    senses: list[ShortFormSense]  # The commonest first.
    documents: set[int]
    is_word: bool
    is_name: bool  # The corpus has Bach more often than BACH.

    @property
    def letters(self) -> int:
        return min(max(sum(map(str.isalnum, singular(self.name))), min(_AMBIGUITY)), max(_AMBIGUITY))

    @property
    def rivals(self) -> int:
        """The documents that mean something else than the commonest sense."""
        return sum(len(sense.meant_in) for sense in self.senses[1:] if sense.is_sound)


def abbreviation_links(names: Names) -> Iterator[NameLink]:
    shorts = list(_short_forms(names))
    ambiguity = {letters: _ambiguity(shorts, letters) for letters in _AMBIGUITY}
    for short in shorts:
        for sense in short.senses:
            main = sense.forms[0]
            for form in sense.forms:
                is_spelling = are_spellings(main.name, form.name, names.language)
                doubt = _doubt(short, sense, ambiguity[short.letters])
                if doubt != Doubt.AMBIGUOUS and not is_spelling and len(form.defined_in) < 2:
                    doubt = Doubt.RARE_SENSE
                chance = _CHANCES.get(doubt, 0.85)
                yield NameLink(form.name, short.name, True, chance, chance == SURE, doubt)
                if is_spelling and doubt and _differ_by_a_letter(main.name, form.name):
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


def _ambiguity(shorts: list[_ShortForm], letters: int) -> float:
    """A manual keeps to one meaning of a short form, and an encyclopedia does not."""
    repeated = [
        one for one in shorts if one.letters == letters and sum(len(s.defined_in) for s in one.senses) > 1
    ]
    ambiguous = sum(one.rivals > 0 for one in repeated)
    return (ambiguous + _PRIOR_WEIGHT * _AMBIGUITY[letters]) / (len(repeated) + _PRIOR_WEIGHT)


def _short_forms(names: Names) -> Iterator[_ShortForm]:
    definitions = spelt_out(names)
    definitions += glossed(names, definitions)
    by_short: dict[str, list[SpeltOut]] = defaultdict(list)
    for one in definitions:
        by_short[re.sub(r"[. -]", "", fold(singular(one.short)))].append(one)
    lowered = sorted({singular(one.short).lower() for one in definitions})
    phrases = sorted({*lowered, *(name for one in definitions for name in (singular(one.short), one.long))})
    documents = dict(zip(phrases, names.documents(phrases), strict=True))
    listed = dict(zip(lowered, are_common_words(names.text.language, lowered), strict=True))
    spellings = [*(short.title() for short in lowered), *(singular(one.short) for one in definitions)]
    counts = dict(zip(spellings, names.token_counts(spellings).tolist(), strict=True))
    for some in by_short.values():
        written = Counter(singular(one.short) for one in some)
        name, defined_in = written.most_common(1)[0][0], {one.document for one in some}
        used_in = defined_in.union(*(documents[short] for short in written))
        as_word = len(documents[name.lower()] - used_in)
        # Queries have words that the corpus lacks, so a dictionary's word must be a settled short form.
        if len(defined_in) < 2 and len(used_in) < _SETTLED:
            is_word = as_word > 0 or (listed[name.lower()] and bool(_SPOKEN.search(name.lower())))
        else:
            is_word = as_word > max(1, _STRAY * len(used_in)) or name.lower() in names.function_words
        is_name = name.title() not in written and counts[name.lower().title()] > max(1, counts[name])
        if not counts[name] and all(one.short != name for one in some):
            name += "s"  # The text has only the plural.
        yield _ShortForm(
            name,
            group_senses(some, documents, used_in - defined_in, names.language),
            used_in,
            is_word,
            is_name,
        )
