"""Groups the long forms that a corpus gives for one short form into its senses."""

import re
from dataclasses import dataclass
from itertools import permutations

from rapidfuzz.distance import LCSseq, Prefix
from rapidfuzz.fuzz import ratio

from termloom_services.corpus.concepts.linking.brackets import SpeltOut
from termloom_services.languages.language import Language
from termloom_shared.spelling import fold

_SAME_WORD = 80  # Per cent.
_MOST_COMPARED = 20  # Senses. With more, the short form is ambiguous anyway.
_WORD = re.compile(r"[^\W_]+")


@dataclass
class LongForm:
    """One way to spell out a short form, with the documents that do."""

    name: str
    defined_in: set[int]
    fits: bool
    is_term: bool


@dataclass(frozen=True)
class ShortFormSense:
    """Long forms that are no rivals, the best attested first."""

    forms: list[LongForm]
    defined_in: set[int]
    meant_in: set[int]  # Also the documents that use the short form undefined, and have a long form.

    @property
    def is_sound(self) -> bool:
        main = self.forms[0]
        return main.fits or (main.is_term and len(self.meant_in if " " in main.name else self.defined_in) > 1)


def group_senses(
    definitions: list[SpeltOut], documents: dict[str, set[int]], undefined_in: set[int], language: Language
) -> list[ShortFormSense]:
    """The sound ones first, and then by falling use. `documents` are those that have each long form."""
    forms: dict[str, LongForm] = {}
    for one in definitions:
        forms.setdefault(fold(one.long), LongForm(one.long, set(), one.fits, one.is_term)).defined_in.add(
            one.document
        )
    groups: list[list[LongForm]] = []
    for form in sorted(forms.values(), key=lambda f: (-len(f.defined_in), -len(documents[f.name]), f.name)):
        for group in groups[:_MOST_COMPARED]:
            main = group[0]
            apart = form.defined_in.isdisjoint(main.defined_in)  # One book may define both senses.
            # Nobody who writes of zidovudine would take AZT for something else, so azidothymidine is that.
            together = any(
                2 * len(a.defined_in & documents[b.name]) >= len(a.defined_in)
                for a, b in permutations((form, main))
            )
            if (apart and together) or _are_akin(main.name, form.name, language):
                group.append(form)
                break
        else:
            groups.append([form])
    senses = []
    for group in groups:
        defined_in = set().union(*(form.defined_in for form in group))
        meant_in = defined_in.union(*(documents[form.name] & undefined_in for form in group))
        senses.append(ShortFormSense(group, defined_in, meant_in))
    return sorted(senses, key=lambda sense: (not sense.is_sound, -len(sense.meant_in)))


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
    # An oxide is no dioxide.
    is_prefixed = abs(len(left) - len(right)) > 1 and (left.endswith(right) or right.endswith(left))
    return same_numbers and not (opposed or is_prefixed) and ratio(left, right) >= _SAME_WORD


def _are_akin(one: str, other: str, language: Language) -> bool:
    """Such as "mean arterial pressure" and "mean arterial blood pressure", or valproate and valproic acid."""
    short, long = sorted(("".join(_WORD.findall(fold(name))) for name in (one, other)), key=len)
    if are_spellings(one, other, language) or LCSseq.similarity(short, long) == len(short):
        return True
    # The European Commission is not the European Community.
    return (one.islower() or other.islower()) and 3 * Prefix.similarity(short, long) >= 2 * len(short)
