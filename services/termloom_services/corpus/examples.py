"""Turns token spans into the sentences that people read."""

import json

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.ranges import spread_evenly
from termloom_services.corpus.terms.index import TermIndex
from termloom_shared.plain import Json

_CONSIDERED = 30
_IDEAL_TOKENS = 22


def describe(text: Text, start: np.ndarray, end: np.ndarray) -> list[Json]:
    """Each span in its sentence. `start`, `end` and `sentence_start` count characters in the document."""
    tokens = text.tokens
    sentences = tokens.sentence_of(start)
    documents = text.documents.take(tokens.document_of(sentences))
    columns = (
        documents["id"].to_pylist(),
        documents["meta"].to_pylist(),
        tokens.sentences.take(sentences).to_pylist(),
        tokens.start[tokens.sentence_starts[sentences]].tolist(),
        tokens.start[start].tolist(),
        tokens.end[end - 1].tolist(),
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
    owner, occurrence = spread_evenly(terms.offsets[ids], terms.count[ids], _CONSIDERED)
    step = np.arange(len(owner)) - np.searchsorted(owner, owner)
    sentence = tokens.sentence_of(terms.start[occurrence])
    length = tokens.sentence_starts[sentence + 1] - tokens.sentence_starts[sentence]
    cost = np.abs(np.log(length / _IDEAL_TOKENS)) - terms.whole[occurrence]
    cost[1:] += (np.diff(tokens.document_of(sentence)) == 0) & (step[1:] > 0)
    cost[1:][(np.diff(sentence) == 0) & (step[1:] > 0)] = np.inf
    best = np.lexsort((cost, owner))
    best = best[(step < limit) & np.isfinite(cost[best])]
    result: list[list[Json]] = [[] for _ in ids]
    described = describe(text, terms.start[occurrence[best]], terms.end[occurrence[best]])
    for number, example in zip(owner[best], described, strict=True):
        result[number].append(example)
    return result
