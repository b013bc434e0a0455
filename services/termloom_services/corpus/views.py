"""Joins a model's segments into one text, with its words and terms. Nothing is copied."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Entities, Parses, Tags, Text, Tokens
from termloom_services.arrays.lazy import splice, splice_offsets
from termloom_services.arrays.postings import Directory, MergedOrder
from termloom_services.arrays.ranges import offsets_of
from termloom_services.corpus.segments import (
    FORMS,
    LATE_TERMS,
    SEGMENT_TERMS,
    SEGMENT_TEXT,
    SEGMENT_WORDS,
    TERM_TABLE,
    WORD_TABLE,
)
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.occurrences import CorpusOccurrences, TermOccurrences
from termloom_services.corpus.words import Words
from termloom_services.pieces import Pieces

_HELD_IN_MEMORY = 1_000_000  # Occurrences. So few are put in order at once.


def text_of(pieces: Pieces) -> Text:
    """A lemma may stand several times in `tags.lemmas`."""
    texts = pieces.all(SEGMENT_TEXT)
    tokens, tags = [one.tokens for one in texts], [one.tags for one in texts]
    first_lemmas = offsets_of(np.array([len(one.lemmas) for one in tags]))
    return Text(
        pieces.catalog.language,
        pa.concat_tables([one.documents for one in texts]),
        Tokens(
            forms=pieces.one(FORMS).forms,
            form=splice([one.form for one in pieces.all(SEGMENT_TERMS)]),
            sentences=_chunked([one.sentences for one in tokens]),
            sentence_starts=splice_offsets([one.sentence_starts for one in tokens]),
            document_starts=splice_offsets([one.document_starts for one in tokens]),
            **spliced(tokens, "start", "end", "opens_block"),
        ),
        Tags(
            lemmas=_chunked([one.lemmas for one in tags]),
            lemma=splice([one.lemma for one in tags], first_lemmas),
            **spliced(tags, "covered", "pos"),
        ),
        Entities(**spliced([one.entities for one in texts], "covered", "kind", "begins")),
        Parses(**spliced([one.parses for one in texts], "covered", "head", "dep")),
        splice([one.repeated for one in texts]),
    )


def words_of(pieces: Pieces) -> Words:
    segments, forms = pieces.all(SEGMENT_WORDS), pieces.one(FORMS)
    order = MergedOrder(Directory(segments), forms.word_offsets)
    return Words(
        **vars(pieces.one(WORD_TABLE)),
        **spliced(segments, "stream", "gap", "start", "length", "continues"),
        token=splice([one.token for one in segments], first_tokens(pieces)),
        places=order.column("places", first_places(pieces)) if len(segments) > 1 else segments[0].places,
        offsets=forms.word_offsets,
        vocabulary=forms.vocabulary,
    )


def terms_of(pieces: Pieces) -> TermIndex:
    table = pieces.one(TERM_TABLE)
    return occurrences_of(pieces).index(
        table, in_memory=len(pieces) == 1 and table.offsets[-1] <= _HELD_IN_MEMORY
    )


def occurrences_of(pieces: Pieces) -> CorpusOccurrences:
    late: list[TermOccurrences] = list(pieces.all(LATE_TERMS))
    return CorpusOccurrences(
        [*late, *pieces.all(SEGMENT_TERMS)], np.pad(first_tokens(pieces), (len(late), 0))
    )


def first_tokens(pieces: Pieces) -> np.ndarray:
    """Each segment's, then the number of tokens."""
    sizes = [sum(shard["size"] for shard in segment["shards"]) for segment in pieces.catalog.segments]
    return offsets_of(np.array(sizes, np.int64))


def first_places(pieces: Pieces) -> np.ndarray:
    """Each segment's, then the number of places."""
    return offsets_of(np.array([len(one.stream) for one in pieces.all(SEGMENT_WORDS)], np.int64))


def spliced(records: Sequence[Any], *names: str) -> dict[str, Any]:
    return {name: splice([getattr(one, name) for one in records]) for name in names}


def _chunked(columns: list[pa.Array]) -> pa.Array:
    return columns[0] if len(columns) == 1 else pa.chunked_array(columns)
