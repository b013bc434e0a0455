"""Finds spans that people name by a document and its characters."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.strings import among, take_chunked
from termloom_services.corpus.matching import Matches, Occurrences, in_tokens
from termloom_services.corpus.words import Words
from termloom_shared.plain import Json


def find_spans(text: Text, words: Words, spans: Sequence[Json]) -> Occurrences:
    """Of each {document, start, end}, those that begin and end with a word. `phrase` is the position."""
    by_document = defaultdict(list)
    for number, span in enumerate(spans):
        by_document[span["document"]].append((number, span["start"], span["end"]))
    rows, tokens = np.flatnonzero(among(text.documents["id"], by_document)), text.tokens
    bounds = (words.places_of(tokens.sentence_starts[tokens.document_starts[at]]) for at in (rows, rows + 1))
    parts = []
    for document, first, end in zip(
        take_chunked(text.documents["id"], rows).to_pylist(), *bounds, strict=True
    ):
        if first == end:
            continue
        number, start, stop = np.array(by_document[document], np.int64).T
        starts = words.start[first:end]
        stops = starts + words.length[first:end]
        opening, closing = np.searchsorted(starts, start), np.searchsorted(stops, stop, side="right")
        exact = (starts.take(opening, mode="clip") == start) & (stops[closing - 1] == stop)
        parts.append(Matches(number, first + opening, first + closing).take(exact & (opening < closing)))
    found = Matches.joined(parts)
    return in_tokens(words, found.take(np.argsort(found.phrase)))
