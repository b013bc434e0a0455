"""Where a sentence stands tells whether it introduces a term, or only uses it."""

import numpy as np

from termloom_services.arrays.groups import pair_keys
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
        self._occurrences = pair_keys(wording.terms.owner(), wording.terms.start)
        line = np.flatnonzero(tokens.opens_block | after(tokens.opens_block))
        first, end = tokens.sentence_starts[line], tokens.sentence_starts[line + 1]
        first = first + cues.fit(r"^[\d.]+$", first)
        first = first + cues.among(".", first)
        marks = cues.among({*SEPARATORS, "("} - {"-"})
        # By sentence: the term that it consists of, as in "5.2. Defaults" or "json — A JSON parser".
        self._heading = np.full(len(tokens.opens_block), -1)
        self._heading[line] = wording.term_of(first, np.minimum(following(marks, first), end))

    def in_lead(self, term: np.ndarray, sentence: np.ndarray) -> np.ndarray:
        """The term is the document's title, and the sentence one of its first."""
        tokens = self._wording.text.tokens
        title = tokens.document_starts[tokens.document_of(sentence)]
        return (self._heading[title] == term) & (sentence - title <= _LEAD)

    def under_heading(self, term: np.ndarray, sentence: np.ndarray) -> np.ndarray:
        above = (sentence[:, None] - np.arange(1, _UNDER_HEADING + 1)).clip(0)
        return ((self._heading[above] == term[:, None]) & (above < sentence[:, None])).any(axis=1)

    def at_home(self, term: np.ndarray, sentence: np.ndarray) -> np.ndarray:
        """From -1 to 0.5 points. A word that other documents use far more may have a local sense."""
        tokens = self._wording.text.tokens
        document = tokens.document_of(sentence)
        bounds = (tokens.sentence_starts[tokens.document_starts[document + step]] for step in (0, 1))
        low, high = (np.searchsorted(self._occurrences, pair_keys(term.clip(0), bound)) for bound in bounds)
        uses = high - low
        share = uses / self._wording.count[term].clip(1)
        return np.select(
            [((share >= 0.2) & (uses > 1)) | (uses >= 10), (share >= 0.02) | (uses >= 4)], [0.5, 0], -1
        )
