"""What each clue adds to the log odds that two words are synonyms.

Every clue runs from 0 to 1. It counts 3 if it is the main evidence, 2 if it is strong, and 1 as a hint.
"""

import numpy as np

Clues = dict[str, np.ndarray]  # A value for each pair.

_EITHER_WAY = {
    "alias": 3,  # "X, also called Y"
    "contrast": -3,  # "either X or Y"
    "coordination": -1,  # Nobody lists a thing twice.
    "sentences": -2,  # A sentence that needs both means two things.
    "side_by_side": -2,  # A passage that changes one word of a name means another thing.
    "swap_listed": -3,  # They differ in words that are listed together: "left" and "right".
    "other_modifier": -2,  # It makes another kind, unless the modifiers are alike.
    "other_role": -1,  # An -ist is no -ism.
    "code": -2,  # Identifiers and acronyms that differ in a letter name different things.
    "swap_code": -2,  # So do phrases that differ in one of those.
}
# Two common words show it by how they are used.
BY_USE = _EITHER_WAY | {
    "closeness": 3,
    "mutual_rank": 3,
    "grammar": 2,  # Persons, acts and substances stand between different function words.
    "skipgram": 2,
    "topic": 1,
    "passages": 2,  # Writers vary their words,
    "local": 1,  # and then say the same of both.
    "letters": 2,
    "prefix": 1,
    "ending": 1,
    "rarity": -2,  # Rare words resemble others by chance,
    "bursts": -3,  # and so do those of a few passages.
    "listing": -3,  # What is often in lists has many siblings, which are used alike too.
    "name": -2,  # So have names,
    "jargon": -1,  # and words that general language lacks.
    "other_class": -3,
    "phrase": -2,
    "contained": -3,
}
# Two terms of the domain, however rare, show it by their wording and by the documents that they are in.
BY_WORDING = _EITHER_WAY | {
    "letters": 3,
    "covered": 3,
    "prefix": 1,
    "glossed": 3,  # "X (Y)" of two words that need explaining.
    "subject": 3,
    "field": 2,  # The documents of their words say something even of a rare name.
    "topic": 2,
    "closeness": 2,
    "swap_synonym": 2,  # They differ in words that are synonyms,
    "swap_modifier": 3,  # or in modifiers that come up in the same documents: "renal" and "kidney".
    "only_ending": -2,  # The same holds within a word: diazepam, clonazepam.
    "swap_prefixed": -3,  # A prefix is there to change the meaning: "renal (dys)function".
    "contained": -1,
    "headless": -1,  # On top of that: "mitochondria" are no "mitochondrial function".
    "reversed": -3,  # A column name is no name column.
    "bursts": -1,
    "long": -2,  # Long phrases share many words by chance.
    "broader": -1,
    "termhood": 1,
    "verb": -1,
    "name": -1,
}
MUTUAL = 1  # For having the same other synonyms.
_GENERAL_WORDS = -9  # Their wording says next to nothing: a pilgrim is no pilgrimage.
_ENCODED = {"encoded": 3, "encoded_closeness": 3}

# These turn points into log odds, for use and for wording. The clues overlap, so a point is worth under 1.
_POINT, _POINT_BESIDE_ENCODER = 0.6, 0.4
_BASES, _BASES_WITH_ENCODER = (-6.4, -6.2), (-8.2, -9.1)


def synonym_odds(clues: Clues) -> np.ndarray:
    """The higher of the odds by use and by wording."""
    if "encoded" in clues:  # What means the same to the encoder is as good as worded alike.
        meant = clues["encoded"] * ~clues["contained"]
        clues = clues | {name: np.maximum(clues[name], meant) for name in ("letters", "covered")}
    points = np.stack([_total(clues, BY_USE), _total(clues, BY_WORDING)])
    odds = _POINT * points + np.array(_BASES, np.float32)[:, None]
    if "encoded" in clues:
        helped = _POINT_BESIDE_ENCODER * points + _total(clues, _ENCODED)
        helped += np.array(_BASES_WITH_ENCODER, np.float32)[:, None]
        odds = np.where(clues["encoded"] > 0, helped, odds)
    odds[1] += _GENERAL_WORDS * clues["general"]
    return odds.max(axis=0)


def _total(clues: Clues, weights: dict[str, int]) -> np.ndarray:
    total = np.zeros(len(clues["closeness"]), np.float32)
    for name, weight in weights.items():
        total += np.float32(weight) * clues[name]
    return total
