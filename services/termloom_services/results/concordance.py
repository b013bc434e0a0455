"""Every occurrence of a term or phrase, in its context."""

from collections.abc import Callable, Collection
from typing import TypeVar

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.strings import among, take_chunked
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.filters import matching_documents
from termloom_services.corpus.matching import Matches, Occurrences, find_places, in_tokens
from termloom_services.corpus.words import Words
from termloom_shared.plain import Json

Found = TypeVar("Found", bound=Occurrences)


def in_documents(text: Text, found: Found, where: Json, deleted: Collection[str] = ()) -> Found:
    """Those in the documents that the filter lets through, and that are not among the `deleted`."""
    if not where and not deleted:
        return found
    owners = text.tokens.document_of(text.tokens.sentence_of(found.start))
    rows, owner = np.unique(owners, return_inverse=True)
    documents = take_chunked(text.documents, rows)
    return found.take((matching_documents(documents, where) & ~among(documents["id"], deleted))[owner])


def find_lines(
    text: Text, words: Words, phrase: str, where: Json, deleted: Collection[str]
) -> tuple[int, Callable[[slice], list[Json]]]:
    """How many there are, and what gives a page of them."""
    places = find_places(words, [phrase])
    if where or deleted:
        found = in_documents(text, in_tokens(words, places), where, deleted)
        places = Matches(found.phrase, found.first_place, found.end_place)
    return len(places), lambda page: lines(text, words, in_tokens(words, places.take(page)))


def lines(text: Text, words: Words, found: Occurrences) -> list[Json]:
    return [
        {
            **line,
            "left": line["sentence"][: line["start"] - line["sentence_start"]],
            "right": line["sentence"][line["end"] - line["sentence_start"] :],
        }
        for line in describe_occurrences(text, words, found)
    ]
