"""A mention's id is a hash of its document, sentence and spans. Stored judgements rely on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.keys import mix, string_keys
from termloom_services.arrays.strings import positions
from termloom_services.results.mentions import as_keys, mention_id
from termloom_shared.plain import Document, Json


def mention_keys(
    documents: list[str], sentences: list[str], sentence: np.ndarray, bounds: Iterable[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Each mention's id, and a key that it shares with its copies elsewhere.

    `bounds` are the heads' starts and ends, then the tails', in characters of the numbered `sentence`. An id
    outlasts changes to the text around that. Copies of a sentence in one document go by their order.
    """
    text_keys = string_keys(sentences)
    keys, nth = mix(string_keys(documents), text_keys), np.zeros(len(sentences), np.int64)
    seen: Counter[int] = Counter()
    for row, key in enumerate(keys.tolist()):
        nth[row] = seen[key]
        seen[key] += 1
    content = mix(text_keys[sentence], *bounds)
    return mix(mix(keys, nth)[sentence], content), content


class _Located(NamedTuple):
    """One document's judged mentions. `sentence` and `bounds` are as for `mention_keys`."""

    document: str
    first_sentence: int
    sentences: list[str]
    sentence: np.ndarray
    bounds: np.ndarray

    def keys(self) -> np.ndarray:
        documents = [self.document] * len(self.sentences)
        return mention_keys(documents, self.sentences, self.sentence, self.bounds)[0]


def locate_judged(text: Text, judged: Sequence[Json]) -> np.ndarray:
    """A row for each judged mention that the text still has: its sentence, and its bounds in the document."""
    tokens, found = text.tokens, [np.zeros((0, 5), np.int64)]
    for one in _located(text, judged):
        sentence = one.first_sentence + one.sentence
        offset = tokens.start[tokens.sentence_starts[sentence]]
        found.append(np.column_stack([sentence, *(one.bounds + offset)]))
    return np.concatenate(found)


def moved_judgements(
    text: Text, judged: Sequence[Json], edits: Mapping[str, tuple[Document, Document]]
) -> dict[str, Json]:
    """By their old ids, the `id`, `document`, `head` and `tail` that judged mentions have after `edits`.

    These are documents before and after, by their old ids. No character may have moved.
    """
    tokens, moved = text.tokens, {}
    for old in _located(text, [one for one in judged if one.get("document") in edits]):
        before, after = edits[old.document]
        starts = tokens.start[tokens.sentence_starts[old.first_sentence + np.arange(len(old.sentences))]]
        sentences = [
            after.text[start : start + len(one)] if before.text.startswith(one, start) else one
            for start, one in zip(starts.tolist(), old.sentences, strict=True)
        ]
        new = old._replace(document=after.id, sentences=sentences)
        for key, new_key, at, bounds in zip(old.keys(), new.keys(), old.sentence, old.bounds.T, strict=True):
            moved[mention_id(int(key))] = {
                "id": mention_id(int(new_key)),
                "document": after.id,
                "head": sentences[at][slice(*bounds[:2])],
                "tail": sentences[at][slice(*bounds[2:])],
            }
    return moved


def _located(text: Text, judged: Sequence[Json]) -> Iterator[_Located]:
    """A judgement names its document and quotes its head and tail. The id tells which places are meant."""
    tokens, by_document = text.tokens, defaultdict(list)
    for one in judged:
        if "head" in one:
            by_document[one["document"]].append(one)
    numbers = positions(list(by_document), text.documents["id"].combine_chunks())
    for (document, mentions), number in zip(by_document.items(), numbers, strict=True):
        first, end = tokens.document_starts[number : number + 2] if number >= 0 else (0, 0)
        sentences = tokens.sentences[first:end].to_pylist()
        places = [
            (at, *head, *tail)
            for pair in {(one["head"], one["tail"]) for one in mentions}
            for at, sentence in enumerate(sentences)
            if pair[0] in sentence and pair[1] in sentence
            for head, tail in product(*(_places(sentence, side) for side in pair))
        ]
        rows = np.array(sorted(places), np.int64).reshape(-1, 5)
        found = _Located(document, first, sentences, rows[:, 0], rows[:, 1:].T)
        rows = rows[np.isin(found.keys(), as_keys([one["id"] for one in mentions]))]
        yield found._replace(sentence=rows[:, 0], bounds=rows[:, 1:].T)


def _places(sentence: str, quoted: str) -> list[tuple[int, int]]:
    return [match.span(1) for match in re.finditer(f"(?=({re.escape(quoted)}))", sentence)]
