"""Turns token spans into the sentences that people read."""

import json

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.groups import ranks
from termloom_services.arrays.ranges import spread_evenly
from termloom_services.arrays.strings import take_chunked
from termloom_services.corpus.matching import Occurrences
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_shared.plain import Json

CONSIDERED = 30  # Occurrences of a term. Its reasons read the same, which a large corpus has far apart.
_IDEAL_TOKENS = 22


def describe_occurrences(text: Text, words: Words, found: Occurrences) -> list[Json]:
    """Each in its sentence. `start`, `end` and `sentence_start` count characters in the document."""
    return _describe(text, found.start, *found.characters(words))


def _describe(text: Text, token: np.ndarray, start: np.ndarray, end: np.ndarray) -> list[Json]:
    tokens = text.tokens
    sentences = tokens.sentence_of(token)
    documents = take_chunked(text.documents, tokens.document_of(sentences))
    origins = tokens.start[tokens.sentence_starts[sentences]]
    written = take_chunked(tokens.sentences, sentences).to_pylist()
    # "Yahoo! Japan" runs on into what was taken for another sentence.
    for row in np.flatnonzero(end > tokens.end[tokens.sentence_starts[sentences + 1] - 1]):
        following = sentences[row]
        while origins[row] + len(written[row]) < end[row]:
            following += 1
            written[row] = written[row].ljust(tokens.start[tokens.sentence_starts[following]] - origins[row])
            written[row] += tokens.sentences[following].as_py()
    columns = (
        documents["id"].to_pylist(),
        documents["meta"].to_pylist(),
        written,
        *(column.tolist() for column in (origins, start, end)),
    )
    return [
        {
            "document": document,
            "meta": json.loads(meta or "{}"),
            "sentence": sentence,
            "sentence_start": origin,
            "start": first,
            "end": last,
            "text": sentence[first - origin : last - origin],
        }
        for document, meta, sentence, origin, first, last in zip(*columns, strict=True)
    ]


def examples(text: Text, terms: TermIndex, ids: np.ndarray, limit: int = 3) -> list[list[Json]]:
    """For each term, sentences of a readable length in which it stands whole, from different documents."""
    tokens = text.tokens
    owner, occurrence = spread_evenly(terms.offsets[ids], terms.count[ids], CONSIDERED)
    step = ranks(owner)
    start, end = terms.start[occurrence], terms.end[occurrence]
    sentence = tokens.sentence_of(start)
    length = tokens.sentence_starts[sentence + 1] - tokens.sentence_starts[sentence]
    cost = np.abs(np.log(length / _IDEAL_TOKENS)) - terms.whole[occurrence]
    cost[1:] += (np.diff(tokens.document_of(sentence)) == 0) & (step[1:] > 0)
    cost[1:][(np.diff(sentence) == 0) & (step[1:] > 0)] = np.inf
    best = np.lexsort((cost, owner))
    best = best[(step < limit) & np.isfinite(cost[best])]
    result: list[list[Json]] = [[] for _ in ids]
    start, end = start[best], end[best]
    described = _describe(text, start, tokens.start[start], tokens.end[end - 1])
    for number, example in zip(owner[best], described, strict=True):
        result[number].append(example)
    return result
