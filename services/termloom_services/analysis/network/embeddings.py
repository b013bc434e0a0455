"""A token's embedding depends only on its spelling and on whether a space follows, so it is computed once."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

import numpy as np
from spacy.attrs import intify_attr
from spacy.lang.lex_attrs import word_shape
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Model

from termloom_services.analysis.tokens import space_follows
from termloom_services.annotation import Tokens

_CAPACITY = 80_000
_BY_SPELLING = {"NORM", "LOWER", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE"}
_SAME_SHAPE = bytes.maketrans(
    (ascii_lowercase + ascii_uppercase + digits).encode(), b"x" * 26 + b"X" * 26 + b"0" * 10
)


class Embeddings:
    """`tables` has one array for each of the pipeline's embedding layers. All are indexed alike."""

    def __init__(self, nlp: Language, layers: Sequence[Model]) -> None:
        self._nlp, self._layers = nlp, layers
        self._rows: dict[tuple[str, bool], int] = {}
        self.tables: list[np.ndarray] = []
        _forget_unused_attributes(nlp)

    def rows_of(self, tokens: Tokens) -> np.ndarray:
        """Valid until the next call."""
        distinct, index = np.unique(2 * tokens.form + space_follows(tokens), return_inverse=True)
        spellings = tokens.forms.take(distinct // 2).to_pylist()
        keys = list(zip(spellings, (distinct % 2 == 1).tolist(), strict=True))
        if self.tables and len(self._rows) + len(keys) > len(self.tables[0]):
            self._rows, self.tables = {}, []
        if missing := [key for key in keys if key not in self._rows]:
            self._add(missing)
        return np.array([self._rows[key] for key in keys])[index]

    def _add(self, keys: list[tuple[str, bool]]) -> None:
        words, spaces = [word for word, _ in keys], [space for _, space in keys]
        with self._nlp.memory_zone():
            if all(map(_reads_only_spelling, self._layers)):
                doc: Any = _Attributes(self._nlp, words, spaces)
            else:
                doc = Doc(self._nlp.vocab, words, spaces)
            vectors = [layer.predict([doc])[0] for layer in self._layers]
        if not self.tables:
            capacity = max(_CAPACITY, len(keys))
            self.tables = [np.empty((capacity, found.shape[1]), np.float32) for found in vectors]
        first = len(self._rows)
        for table, found in zip(self.tables, vectors, strict=True):
            table[first : first + len(keys)] = found
        self._rows.update(zip(keys, range(first, first + len(keys)), strict=True))


class _Attributes:
    """Stands in for a Doc, which would make a lexeme of each new word."""

    def __init__(self, nlp: Language, words: list[str], spaces: list[bool]) -> None:
        self._vocab: Any = nlp.vocab
        self._words, self._columns = words, {"SPACY": np.array(spaces, np.uint64)}

    def to_array(self, names: Sequence[str]) -> np.ndarray:
        for name in set(names) - self._columns.keys():
            get: Callable[[str], Any] = self._vocab.lex_attr_getters[intify_attr(name)]
            values = map(_shape if get is word_shape else get, self._words)
            self._columns[name] = np.fromiter(map(get_string_id, values), np.uint64, len(self._words))
        return np.column_stack([self._columns[name] for name in names])


def _shape(word: str) -> str:
    return _shape_of_pattern(word.encode().translate(_SAME_SHAPE))


@lru_cache(maxsize=10_000)
def _shape_of_pattern(pattern: bytes) -> str:
    return word_shape(pattern.decode())


def _reads_only_spelling(layer: Model) -> bool:
    """A layer with word vectors, as in the larger models, begins otherwise."""
    first = layer.layers[0]
    return first.name == "extract_features" and set(first.attrs["columns"]) <= {*_BY_SPELLING, "SPACY"}


def _forget_unused_attributes(nlp: Language) -> None:
    """Working them out for each new word would cost more than embedding it."""
    models = filter(None, (getattr(pipe, "model", None) for _, pipe in nlp.pipeline))
    read = [node.attrs["columns"] for one in models for node in one.walk() if node.name == "extract_features"]
    used = {intify_attr(name) for name in chain(["LOWER", "NORM", "LANG", "IS_SPACE"], *read)}
    vocab: Any = nlp.vocab
    vocab.lex_attr_getters = {attr: get for attr, get in vocab.lex_attr_getters.items() if attr in used}
