"""Finds the members of sets in text that no model has seen."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from termloom_services.analysis.assembly import Shard, assemble
from termloom_services.analysis.plain import PlainAnalyzer
from termloom_services.corpus.words import Words, index_words
from termloom_services.results.members import find_members
from termloom_shared.plain import Json


def tag_texts(
    texts: Sequence[str], sets: Mapping[str, Sequence[Json]], language: str, like: Words | None = None
) -> list[list[Json]]:
    """Each text's mentions, by position. Those of one set do not overlap; those of two sets may.

    `like` is a corpus's words, whose inflections then hold here too.
    """
    # As a last document, the members get their lemmas in the same way as the texts' words.
    listed = "\n".join(
        phrase for members in sets.values() for one in members for phrase in (one["term"], *one["aliases"])
    )
    blanks = pa.nulls(len(texts) + 1, pa.large_string())
    tokens = PlainAnalyzer(language).tokenize([*texts, listed])
    text = assemble(language, [Shard(pa.table({"id": blanks, "meta": blanks}), tokens, [])])
    words = index_words(text, like=like)
    tagged: list[list[Json]] = [[] for _ in texts]
    for name, members in sets.items():
        found = find_members(text, words, members).longest(text)
        documents = tokens.document_of(tokens.sentence_of(found.tokens.start))
        columns = (documents, found.tokens.phrase, found.start, found.end)
        for document, number, start, end in zip(*(column.tolist() for column in columns), strict=True):
            if document < len(texts):
                member = {"set": name, "member": members[number]["term"], "code": members[number]["code"]}
                tagged[document].append(
                    member | {"start": start, "end": end, "text": texts[document][start:end]}
                )
    return [sorted(mentions, key=lambda mention: mention["start"]) for mentions in tagged]
