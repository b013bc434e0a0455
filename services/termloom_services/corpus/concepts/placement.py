"""Where a sentence stands tells whether it introduces a term, or only uses it."""

import numpy as np

from termloom_services.arrays.groups import pair_keys, positions_in
from termloom_services.arrays.masks import after
from termloom_services.corpus.concepts.entries import SEPARATORS
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.cues import following

_LEAD = 12  # Sentences from a document's title, with room for a page's navigation.
_UNDER_HEADING = 3


class Placement:
    """Answers for pairs of a term and a sentence."""

    def __init__(self, wording: Wording) -> None:
        self._wording, cues, tokens = wording, wording.cues, wording.text.tokens
        document = tokens.per_token(tokens.document_of(np.arange(len(tokens.opens_block))).astype(np.int32))
        keys = pair_keys(wording.terms.owner(), document[wording.terms.start])
        self._uses_of, self._uses = np.unique(keys, return_counts=True)  # Of a term in a document.
        self._most_uses = np.zeros(len(wording.count), np.int64)
        np.maximum.at(self._most_uses, self._uses_of >> 32, self._uses)
        line = np.flatnonzero(tokens.opens_block | after(tokens.opens_block))
        first, end = tokens.sentence_starts[line], tokens.sentence_starts[line + 1]
        first = first + cues.fit(r"^[\d.]+$", first)
        first = first + cues.among(".", first)
        marks = cues.among({*SEPARATORS, "("} - {"-"})
        # By sentence: the term that it consists of, as in "5.2. Defaults" or "json — A JSON parser".
        self._heading = np.full(len(tokens.opens_block), -1)
        self._heading[line] = wording.term_of(first, np.minimum(following(marks, first), end))

    def in_lead(self, term: np.ndarray, sentence: np.ndarray, within: int = _LEAD) -> np.ndarray:
        """The term is the document's title, and the sentence one of its first."""
        tokens = self._wording.text.tokens
        title = tokens.document_starts[tokens.document_of(sentence)]
        return (self._heading[title] == term) & (sentence - title <= within)

    def under_heading(self, term: np.ndarray, sentence: np.ndarray) -> np.ndarray:
        above = (sentence[:, None] - np.arange(1, _UNDER_HEADING + 1)).clip(0)
        return ((self._heading[above] == term[:, None]) & (above < sentence[:, None])).any(axis=1)

    def at_home(self, term: np.ndarray, sentence: np.ndarray) -> np.ndarray:
        """From -1 to 0.5 points. A word that other documents use far more may have a local sense."""
        keys = pair_keys(term.clip(0), self._wording.text.tokens.document_of(sentence))
        uses = np.append(self._uses, 0)[positions_in(self._uses_of, keys)]
        share = uses / self._most_uses[term].clip(1)
        return np.select([(share >= 0.3) & (uses > 1), share >= 0.1], [0.5, 0], -1)
