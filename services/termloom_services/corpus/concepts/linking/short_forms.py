"""Links each short form to its long forms, and says which of those links are safe."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.corpus.abbreviations import singular
from termloom_services.corpus.concepts.linking.brackets import SpeltOut, spelt_out
from termloom_services.corpus.concepts.linking.long_forms import LongForm, are_spellings, group_senses
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.links import Doubt, NameLink
from termloom_shared.spelling import fold

_DOMINANCE = 9  # Documents of the main sense for each of any other.


def abbreviation_links(names: Names) -> Iterator[NameLink]:
    by_short: dict[str, list[SpeltOut]] = defaultdict(list)
    definitions = spelt_out(names)
    for definition in definitions:
        by_short[short_key(definition.short)].append(definition)
    spellings = {key: [singular(one.short) for one in some] for key, some in by_short.items()}
    shorts = sorted({short for some in spellings.values() for short in some})
    lowered = [short.lower() for short in shorts]
    phrases = sorted({*shorts, *lowered, *(one.long for one in definitions)})
    documents = dict(zip(phrases, names.documents(phrases), strict=True))
    ordinary = dict(zip(shorts, are_common_words(names.text.language, lowered), strict=True))
    for key, some in by_short.items():
        written = [short for short, _ in Counter(spellings[key]).most_common()]
        used_in = set().union(*(documents[short] for short in written), (one.document for one in some))
        as_word = documents[written[0].lower()] - used_in
        is_word = bool(as_word) and (ordinary[written[0]] or 10 * len(as_word) > len(used_in))
        senses = group_senses(_long_forms(some, documents), names.language)
        yield from _judged(written[0], senses, used_in, is_word, names)


def short_key(short: str) -> str:
    """What a search engine with a stemmer takes for one: ADR, ADRs and Adr."""
    return re.sub(r"[. -]", "", fold(singular(short)))


def _long_forms(definitions: list[SpeltOut], documents: dict[str, set[int]]) -> list[LongForm]:
    forms: dict[str, LongForm] = {}
    for one in definitions:
        form = forms.setdefault(fold(one.long), LongForm(one.long, set(), documents[one.long], one.fits))
        form.defined_in.add(one.document)
    return list(forms.values())


def _judged(
    short: str, senses: list[list[LongForm]], used_in: set[int], is_word: bool, names: Names
) -> Iterator[NameLink]:
    defined = [set().union(*(form.defined_in for form in sense)) for sense in senses]
    undefined = used_in.difference(*defined)
    # A document that defines nothing means the long form that it writes out.
    meant = [
        own.union(*(form.found_in & undefined for form in sense))
        for own, sense in zip(defined, senses, strict=True)
    ]
    total, most = sum(map(len, meant)), max(map(len, meant))
    has_main = most >= _DOMINANCE * (total - most)
    for sense, documents in zip(senses, meant, strict=True):
        for form in sense:
            is_main = form is sense[0] or are_spellings(sense[0].name, form.name, names.language)
            if not has_main:
                doubt = Doubt.AMBIGUOUS
            elif len(documents) < most or not (is_main or len(form.defined_in) > 1):
                doubt = Doubt.RARE_SENSE
            elif not form.fits and len(documents) < 2:
                doubt = Doubt.LOOSE_FIT
            elif not _explains(short, len(documents), len(used_in)):
                doubt = Doubt.UNEXPLAINED
            else:
                doubt = Doubt.ORDINARY_WORD if is_word else Doubt.NONE
            sure = doubt in (Doubt.NONE, Doubt.ORDINARY_WORD)
            chance = 0.97 if sure else 0.5 if doubt == Doubt.LOOSE_FIT else 0.85
            yield NameLink(form.name, short, True, chance, sure, doubt)


def _explains(short: str, explained: int, documents: int) -> bool:
    """The fewer its letters, the likelier a short form means something that nobody defined."""
    letters = sum(map(str.isalnum, short))
    return explained >= documents * (2 / 3 if letters <= 2 else 1 / 3 if letters == 3 else 1 / 10)
