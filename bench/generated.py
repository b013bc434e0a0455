"""Generates a corpus of any size from wiki_en, with a vocabulary that goes on growing by Heaps' law.

The first copy is wiki_en itself. In each further one, a third of all but the commonest words change places
with others of like frequency and case, so that its sentences are no repeats and many of its phrases are new.
So many rare words get a new spelling that the number of distinct words follows the law as wiki_en shows it.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from bench.common import corpus_file, read_rows
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import encode, regex_mask, strings

_WORD = re.compile(r"([^\W\d_]+)")
_COMMONEST, _SWAPPED, _BAND = 500, 1 / 3, 20
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def generate(copies: int) -> Iterator[dict]:
    rows = list(read_rows(corpus_file("wiki_en")))
    split = pa.chunked_array([strings(_WORD.split(row["text"])) for row in rows])
    offsets = offsets_of(np.array([len(chunk) for chunk in split.chunks]))
    spellings, piece = encode(split.combine_chunks())
    is_word = regex_mask(spellings, r"^\pL")
    counts, word = np.bincount(piece) * is_word, piece[is_word[piece]]
    vocabulary = np.count_nonzero(counts)
    exponent = np.log(vocabulary / len(np.unique(word[: len(word) // 4]))) / np.log(4)
    ranked = np.argsort(-counts, kind="stable")[_COMMONEST:vocabulary]
    case = (regex_mask(spellings, r"^\p{Lu}") + 2 * regex_mask(spellings, r"^\p{Lu}{2}"))[ranked]
    yield from rows
    for copy in range(1, copies):
        random, written = np.random.default_rng(copy), np.array(spellings.to_pylist(), object)
        for kind in np.unique(case):
            some = ranked[(case == kind) & (random.random(len(ranked)) < _SWAPPED)]
            written[some] = written[
                some[np.argsort(np.arange(len(some)) // _BAND + random.random(len(some)))]
            ]
        new = int(vocabulary * ((copy + 1) ** exponent - copy**exponent))
        for rare in ranked[np.argsort(counts[ranked] * random.random(len(ranked)))[:new]].tolist():
            middle = "".join(_SYLLABLES[number] for number in random.integers(len(_SYLLABLES), size=2))
            written[rare] = (
                written[rare][:2]
                + (middle.upper() if written[rare].isupper() else middle)
                + written[rare][2:]
            )
        texts = pc.binary_join(
            pa.LargeListArray.from_arrays(offsets, strings(written).take(piece)), strings([""])[0]
        )
        yield from (
            {"id": f"{row['id']}-{copy}", "text": text.as_py()} for row, text in zip(rows, texts, strict=True)
        )


def write(path: Path, copies: int) -> None:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row) + b"\n" for row in generate(copies))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON Lines")
    parser.add_argument("--copies", type=int, default=10, help="of wiki_en's 20 million words")
    options = parser.parse_args()
    write(options.file, options.copies)
