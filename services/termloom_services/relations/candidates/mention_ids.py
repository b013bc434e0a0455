"""A mention's id is a hash of its document, sentence and spans. Stored judgements rely on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.keys import mix, string_keys
from termloom_services.arrays.strings import positions
from termloom_services.results.mentions import as_keys
from termloom_shared.plain import Json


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


def locate_judged(text: Text, judged: Sequence[Json]) -> np.ndarray:
    """A row for each judged mention that the text still has: its sentence, and its bounds in the document.

    A judgement names its document and quotes its head and tail. The id tells which of their places is meant.
    """
    tokens, by_document = text.tokens, defaultdict(list)
    for one in judged:
        if "head" in one:
            by_document[one["document"]].append(one)
    found = [np.zeros((0, 5), np.int64)]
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
        sentence, *bounds = np.array(sorted(places), np.int64).reshape(-1, 5).T
        ids, _ = mention_keys([document] * len(sentences), sentences, sentence, bounds)
        rows = np.column_stack(
            [first + sentence, *(bounds + tokens.start[tokens.sentence_starts[first + sentence]])]
        )
        found.append(rows[np.isin(ids, as_keys([one["id"] for one in mentions]))])
    return np.concatenate(found)


def _places(sentence: str, quoted: str) -> list[tuple[int, int]]:
    return [match.span(1) for match in re.finditer(f"(?=({re.escape(quoted)}))", sentence)]
