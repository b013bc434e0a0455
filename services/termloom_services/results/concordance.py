"""Every occurrence of a term or phrase, in its context."""

import numpy as np

from termloom_services.annotation import Text
from termloom_services.corpus.examples import describe
from termloom_services.corpus.filters import matching_documents
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.words import Words
from termloom_shared.plain import Json

# Where a tokenizer guesses at the words, a phrase may begin or end inside one of its tokens.
_UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "km", "my", "bo")


def occurrences(text: Text, words: Words, phrase: str, where: Json) -> Matches:
    """In the corpus's order, whatever their case or inflection."""
    matches = find(text, words, [phrase], inside_tokens=text.language in _UNSPACED_LANGUAGES)
    if not where:
        return matches
    owners = text.tokens.document_of(text.tokens.sentence_of(matches.start))
    documents, owner = np.unique(owners, return_inverse=True)
    return matches.take(matching_documents(text.documents.take(documents), where)[owner])


def lines(text: Text, matches: Matches) -> list[Json]:
    return [
        {
            **line,
            "left": line["sentence"][: line["start"] - line["sentence_start"]],
            "right": line["sentence"][line["end"] - line["sentence_start"] :],
        }
        for line in describe(text, matches.start, matches.end)
    ]
