"""Definition lists, known by their layout in any language: a term, then its explanation."""

from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.masks import after, before
from termloom_services.corpus.concepts.wording import Wording

_SHORTEST_EXPLANATION = 4  # Tokens.
_NEAR = 12  # Sentences from one entry of a list to the next.


@dataclass(frozen=True)
class Entries:
    """In the text's order. Headings above a paragraph look the same, and are among them."""

    term: np.ndarray
    sentence: np.ndarray  # The explanation's first.
    start: np.ndarray  # Its first token.
    called: np.ndarray  # The term has arguments or a prefix, as a function's signature has.
    listed: np.ndarray  # Other entries are close on both sides, or two on one.
    alphabetical: np.ndarray  # Its document has many entries, and they are sorted.
    rivals: np.ndarray  # How many other times the term stands at the head of a line like this.


def find_entries(wording: Wording) -> Entries:
    cues, tokens = wording.cues, wording.text.tokens
    sentence = np.flatnonzero(tokens.opens_block)
    first, end = tokens.sentence_starts[sentence], tokens.sentence_starts[sentence + 1]
    marks = np.append(
        np.flatnonzero(cues.among([":", "：", "—", "–", "--", "(", "（"])), len(cues.spelling) - 1
    )
    mark = np.minimum(marks[np.searchsorted(marks, first)], end)
    bracket = cues.among("(（", mark) & (mark < end)
    inline = ~bracket & (mark < end - 1)
    alone = ~inline & after(tokens.opens_block)[sentence] & ~cues.fit("^[.!?。,;]$", end - 1)
    alone &= ~np.isin(sentence + 1, tokens.document_starts)
    alone &= ~bracket | cues.among(")）", end - 1)
    term = np.where(inline | alone, wording.term_of(first, mark), -1)
    called = bracket & wording.roles.glued.take(mark, mode="clip")
    # "class Counter(items)", "exception KeyError"
    last = wording.term_of(mark - 1, mark)
    declared = (
        alone & (mark - first == 2) & (called | wording.is_identifier[last]) & ~wording.roles.capital[first]
    )
    term = np.where(declared, last, term)
    term[~cues.fit(r"[\pL_]", first)] = -1
    rivals = np.bincount(term + 1, minlength=len(wording.terms) + 1)[term + 1] - 1

    sentence = np.minimum(sentence + alone, len(tokens.opens_block) - 1)
    start, stop = np.where(alone, end, mark + 1), tokens.sentence_starts[sentence + 1]
    complete = cues.fit("[.。।]$", stop - 1) | (inline & after(tokens.opens_block)[sentence])
    shaped = (inline | (alone & (mark - first <= 8))) & (mark - first <= 8) & complete
    kept = np.flatnonzero(shaped & (stop - start >= _SHORTEST_EXPLANATION))
    sentence, term, document = sentence[kept], term[kept], tokens.document_of(sentence[kept])
    near = (
        (document == before(document)) & (sentence - before(sentence) <= _NEAR) & (np.arange(len(kept)) > 0)
    )
    run = np.cumsum(~near)
    rank = np.argsort(np.argsort(cues.spellings.take(cues.spelling[first[kept]]).to_pylist(), kind="stable"))
    size, rising = np.bincount(run), np.bincount(run, near & (rank > before(rank)))
    found = (
        term,
        sentence,
        start[kept],
        (called | declared)[kept],
        (size >= 3)[run],
        ((size >= 8) & (rising >= 0.85 * (size - 1)))[run],
        rivals[kept],
    )
    return Entries(*(column[term >= 0] for column in found))
