"""Groups the long forms that a corpus gives for one short form into its senses."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Prefix
from rapidfuzz.fuzz import ratio

from termloom_services.languages.language import Language
from termloom_shared.spelling import fold

_SAME_WORD = 80  # Per cent.
_WORD = re.compile(r"[^\W_]+")


@dataclass
class LongForm:
    """One way to spell out a short form."""

    name: str
    defined_in: set[int]  # Documents.
    found_in: set[int]
    fits: bool  # The short form's letters leave little room for chance.


def group_senses(forms: list[LongForm], language: Language) -> list[list[LongForm]]:
    """Each sense starts with its best attested form."""
    senses: list[list[LongForm]] = []
    for form in sorted(forms, key=lambda one: (-len(one.defined_in), -len(one.found_in), one.name)):
        sense = next((one for one in senses if _are_akin(one[0].name, form.name, language)), None)
        if sense is None:
            senses.append([form])
        else:
            sense.append(form)
    return senses


def are_spellings(one: str, other: str, language: Language) -> bool:
    """Apart from the words that they share, they differ in a few letters, and not as opposites do."""
    ours, theirs = _WORD.findall(fold(one)), _WORD.findall(fold(other))
    if "".join(ours) == "".join(theirs):
        return True
    left, right = ("".join(w for w in a if w not in b) for a, b in ((ours, theirs), (theirs, ours)))
    opposed = any(
        left.replace(a, b) == right or right.replace(a, b) == left for a, b in language.opposite_affixes
    )
    same_numbers = re.findall(r"\d+", left) == re.findall(r"\d+", right)
    return not opposed and same_numbers and ratio(left, right) >= _SAME_WORD


def _are_akin(one: str, other: str, language: Language) -> bool:
    """They are no rivals: "mean arterial pressure" and "mean arterial blood pressure"."""
    short, long = sorted((_WORD.findall(fold(name)) for name in (one, other)), key=lambda w: len("".join(w)))
    same_start = 3 * Prefix.similarity("".join(short), "".join(long)) >= 2 * len("".join(short))
    # The European Commission is not the European Community.
    return are_spellings(one, other, language) or set(short) <= set(long) or (same_start and one.islower())
