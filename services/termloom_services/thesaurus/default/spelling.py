"""What the spelling of two words says about their meaning."""

from collections import Counter, defaultdict
from enum import IntEnum, auto
from itertools import combinations

import numpy as np
from rapidfuzz.distance import Prefix
from scipy.sparse import csr_array

from termloom_services.languages.language import Language

_STEM = 4
_LARGEST_FAMILY = 60
_INFLECTED_SHARE = 0.004


class Shape(IntEnum):
    """How two words of one part of speech are built from each other."""

    UNRELATED = 0
    ALIKE = auto()  # precision, preciseness
    EXTENDED = auto()  # photo, photograph
    OTHER_ROLE = auto()  # national, nationalist
    INFLECTED = auto()
    OPPOSITE = auto()


def kindred_pairs(words: list[str], group: np.ndarray, untagged: np.ndarray, language: Language) -> csr_array:
    """The Shape of each pair of lower-case words in one group, in the row of the earlier."""
    groups = group.tolist()
    shapes = _by_stem(words, groups, untagged, language)
    row_of = {key: row for row, key in reversed(list(enumerate(zip(words, groups, strict=True))))}
    negative, affixes = language.negative_prefixes, language.opposite_affixes
    for row, word in enumerate(words):
        others = [
            word.removeprefix(p) for p in negative if word.startswith(p) and len(word) >= len(p) + _STEM
        ]
        others += [
            b + word.removeprefix(a) for a, b in affixes if word.startswith(a) and len(word) > len(a) + 2
        ]
        others += [
            word.removesuffix(a) + b for a, b in affixes if word.endswith(a) and len(word) > len(a) + 2
        ]
        for other in others:
            if (found := row_of.get((other, groups[row]))) is not None:
                shapes[min(row, found), max(row, found)] = Shape.OPPOSITE
    rows, columns = np.array(list(shapes), np.int32).reshape(-1, 2).T
    return csr_array((np.array(list(shapes.values()), np.uint8), (rows, columns)), shape=(len(words),) * 2)


def _by_stem(
    words: list[str], groups: list[int], untagged: np.ndarray, language: Language
) -> dict[tuple[int, int], Shape]:
    roles, shapes, endings = language.role_suffixes, {}, {}
    for rows in _families([word[:_STEM] if word.isalpha() else "" for word in words], groups):
        for a, b in combinations(rows[:_LARGEST_FAMILY], 2):
            short, long = sorted((words[a], words[b]), key=len)
            stem = Prefix.similarity(short, long)
            if short == long or 3 * stem < 2 * len(short):
                continue
            role, other = (
                next((e for e in roles if w.endswith(e) and len(w) > stem), "") for w in (short, long)
            )
            if stem == len(short) and long[stem:] in language.inflections:
                shapes[a, b] = Shape.INFLECTED
            elif role != other:
                shapes[a, b] = Shape.OTHER_ROLE
            elif stem < len(short):
                shapes[a, b] = Shape.ALIKE
            elif not (language.joins_compounds and len(long) > stem + 3):
                shapes[a, b] = Shape.EXTENDED
            if untagged[a] and len(long) <= stem + 3:
                endings[a, b] = tuple(sorted((short[stem:], long[stem:])))
    # Without a tagger, a short change of ending that very many words undergo is taken for inflection.
    counts, least = Counter(endings.values()), max(5, _INFLECTED_SHARE * untagged.sum())
    return shapes | {pair: Shape.INFLECTED for pair, change in endings.items() if counts[change] >= least}


def _families(keys: list[str], groups: list[int]) -> list[list[int]]:
    families = defaultdict(list)
    for row, key in enumerate(zip(keys, groups, strict=True)):
        families[key].append(row)
    return [rows for (key, _), rows in families.items() if key and len(rows) > 1]
