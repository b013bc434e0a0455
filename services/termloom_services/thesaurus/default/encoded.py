"""Pretrained vectors for the words of a lexicon."""

import numpy as np

from termloom_services.annotation import Text
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.vectors.encoder import Encoder
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_shared.plain import Progress, no_progress


def encode_words(
    text: Text, lexicon: Lexicon, *, min_count: int, progress: Progress = no_progress
) -> Vectors:
    words = lexicon.words
    size = int(np.count_nonzero(words.count >= min_count))
    matrix = Encoder.for_language(text.language).encode(words.term[:size].to_pylist(), progress=progress)
    return Vectors(words.term[:size], unit_rows(matrix - matrix.mean(axis=0)), words.count[:size])
