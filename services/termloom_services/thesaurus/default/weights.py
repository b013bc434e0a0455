"""What each clue adds to the log odds that two words are synonyms. See docs/thesaurus-methods.md."""

import numpy as np

Clues = dict[str, np.ndarray]  # A value for each pair.

# Two common words show it by how they are used.
BY_USE = {
    "base": -2.7,
    "closeness": 1,
    "rank": -0.8,
    "topic": 2.5,
    "local": 0.3,
    "subject": -3,
    "subject_margin": 1.5,
    "passages": 1,
    "dispersion": 1.5,
    "rarity": -0.5,
    "everyday": 0.3,
    "jargon": -1,
    "coordination": -0.3,
    "listing": -1.5,
    "contrast": -1.5,
    "alias": 1,
    "covered": 1.5,
    "same_stems": -1.5,
    "prefix": 2,
    "suffix": 0.7,
    "length": -0.7,
    "other_role": -1.3,
    "other_class": -2.5,
    "phrase": -1,
    "extended": -1.5,
    "swap_listed": -1,
    "quality": -0.5,
    "name": -2,
    "code": -1,
}
# Two terms of the domain, however rare, show it by their wording and by the documents that they are in.
BY_WORDING = {
    "base": -2.7,
    "general": -6,
    "termhood": 0.3,
    "letters": 2.5,
    "covered": 2.5,
    "prefix": 1,
    "suffix": -1,
    "other_role": -0.5,
    "same_head": -1,
    "extended": -0.5,
    "fragment": -1,
    "swap": 1,
    "swap_modifier": 1.5,
    "swap_synonym": 1.5,
    "swap_listed": -0.8,
    "closeness": 0.4,
    "topic_margin": 1.5,
    "subject_margin": 2.5,
    "sentences": -1.5,
    "coordination": -0.2,
    "contrast": -1,
    "broader": -1,
    "alias": 3,
    "verb": -1,
    "name": -0.5,
    "code": -1.5,
}
MUTUAL = 1  # For having the same other synonyms.
# With an encoder, the odds so far count for this share, and its own clues come on top.
_CORPUS_SHARE = 0.7
_ENCODED_USE = {"base": -2.3, "encoded": 3.5, "encoded_margin": 3, "prefix": -0.7, "length": -0.7}
_ENCODED_WORDING = {"base": -3.5, "encoded": 4.5, "general": -1}


def synonym_odds(clues: Clues) -> tuple[np.ndarray, np.ndarray]:
    """By use and by wording. Either can make a pair likely."""
    by_use, by_wording = _total(clues, BY_USE), _total(clues, BY_WORDING)
    if "encoded" in clues:
        known = clues["encoded"] != 0
        by_use[known] = (_CORPUS_SHARE * by_use + _total(clues, _ENCODED_USE))[known]
        by_wording[known] = (_CORPUS_SHARE * by_wording + _total(clues, _ENCODED_WORDING))[known]
    return by_use, by_wording


def _total(clues: Clues, weights: dict[str, float]) -> np.ndarray:
    total = np.zeros(len(clues["closeness"]), np.float32)
    for name, weight in weights.items():
        total += np.float32(weight) * (1 if name == "base" else clues[name])
    return total
