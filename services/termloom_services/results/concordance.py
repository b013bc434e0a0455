"""Every occurrence of a term or phrase, in its context."""

import numpy as np

from termloom_services.annotation import Text
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.filters import matching_documents
from termloom_services.corpus.matching import Occurrences
from termloom_services.corpus.words import Words
from termloom_shared.plain import Json


def in_documents(text: Text, found: Occurrences, where: Json) -> Occurrences:
    """Those in the documents that the filter lets through."""
    if not where:
        return found
    owners = text.tokens.document_of(text.tokens.sentence_of(found.start))
    documents, owner = np.unique(owners, return_inverse=True)
    return found.take(matching_documents(text.documents.take(documents), where)[owner])


def lines(text: Text, words: Words, found: Occurrences) -> list[Json]:
    return [
        {
            **line,
            "left": line["sentence"][: line["start"] - line["sentence_start"]],
            "right": line["sentence"][line["end"] - line["sentence_start"] :],
        }
        for line in describe_occurrences(text, words, found)
    ]
