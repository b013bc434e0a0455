"""Finds the members of sets in text that no model has seen."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import pyarrow as pa

from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.plain import PlainAnalyzer
from termloom_services.corpus.word_indexing import index_words
from termloom_services.corpus.words import Words
from termloom_services.reading.blocks import blocks_in_place
from termloom_services.results.members import find_members, phrases_of
from termloom_shared.plain import Json

_analyzer = lru_cache(maxsize=8)(PlainAnalyzer)


def tag_texts(
    texts: Sequence[str], sets: Mapping[str, Sequence[Json]], language: str, like: Words | None = None
) -> list[list[Json]]:
    """Each text's mentions, by position. Those of one set do not overlap; those of two sets may.

    `like` is a corpus's words, whose inflections and acronyms then hold here too.
    """
    blanks = pa.nulls(len(texts), pa.large_string())
    tokens = _analyzer(language).tokenize(list(map(blocks_in_place, texts)))
    text = assemble(language, [AnnotatedShard(pa.table({"id": blanks, "meta": blanks}), tokens, [])])
    wanted = [phrase for members in sets.values() for phrase in phrases_of(members)]
    words = index_words(text, like=like, wanted=wanted)
    tagged: list[list[Json]] = [[] for _ in texts]
    for name, members in sets.items():
        found = find_members(words, members).longest()
        columns = (
            tokens.document_of(tokens.sentence_of(found.start)),
            found.phrase,
            *found.characters(words),
        )
        for document, number, start, end in zip(*(column.tolist() for column in columns), strict=True):
            member = {"set": name, "member": members[number]["term"], "code": members[number]["code"]}
            tagged[document].append(member | {"start": start, "end": end, "text": texts[document][start:end]})
    return [sorted(mentions, key=lambda mention: mention["start"]) for mentions in tagged]
