"""A token's embedding depends only on its spelling and on whether a space follows, so it is computed once."""

from collections.abc import Sequence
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

from termloom_services.analysis.network.dense import multiply, pack
from termloom_services.analysis.network.encoder import PIECES, maxout_of_sums, pieces_together, read_norm
from termloom_services.analysis.tokens import space_follows
from termloom_services.annotation import Tokens
from termloom_services.arrays.groups import numbered
from termloom_services.arrays.ranges import offsets_of

_CAPACITY = 80_000
_WORDS_AT_ONCE = 2_000  # So that their products stay in the processor's cache.
_BY_SPELLING = {"NORM", "LOWER", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE", "SPACY"}
_SAME_SHAPE = bytes.maketrans(
    (ascii_lowercase + ascii_uppercase + digits).encode(), b"x" * 26 + b"X" * 26 + b"0" * 10
)


class Embeddings:
    """`tables` has one array for the embedding layer of each network. All are indexed alike."""

    def __init__(self, nlp: Language, networks: Sequence[Model]) -> None:
        layers = [network.get_ref("embed") for network in networks]
        self._nlp, self._layers = nlp, layers
        self._widths = [network.get_ref("encode").get_dim("nO") for network in networks]
        self._hashed = list(map(_HashEmbedding, layers)) if all(map(_HashEmbedding.fits, layers)) else []
        self._rows: dict[str, int] = {}  # By the spelling, with the space that follows it.
        self.tables: list[np.ndarray] = []
        _forget_unused_attributes(nlp)

    def rows_of(self, tokens: Tokens) -> np.ndarray:
        """Valid until the next call."""
        distinct, index = numbered(2 * tokens.form + space_follows(tokens))
        spellings = tokens.forms.take(distinct // 2).to_pylist()
        keys = [word + "01"[space] for word, space in zip(spellings, (distinct % 2).tolist(), strict=True)]
        if not self.tables or len(self._rows) + len(keys) > len(self.tables[0]):
            shapes = ((max(_CAPACITY, len(keys)), width) for width in self._widths)
            self._rows, self.tables = {}, [np.empty(shape, np.float32) for shape in shapes]
        missing = [key for key in keys if key not in self._rows]
        for first in range(0, len(missing), _WORDS_AT_ONCE):
            self._add(missing[first : first + _WORDS_AT_ONCE])
        return np.array([self._rows[key] for key in keys])[index]

    def _add(self, keys: list[str]) -> None:
        words, spaces = [key[:-1] for key in keys], [key[-1] == "1" for key in keys]
        rows = range(len(self._rows), len(self._rows) + len(keys))
        if self._hashed:
            names = {name for layer in self._hashed for name in layer.attributes} - {"SPACY"}
            values = {name: _attribute(self._nlp.vocab, name, words) for name in names}
            values["SPACY"] = np.array(spaces, np.uint64)
            vectors = [layer(values) for layer in self._hashed]
        else:
            with self._nlp.memory_zone():
                doc = Doc(self._nlp.vocab, words, spaces)
                vectors = [layer.predict([doc])[0] for layer in self._layers]
        for table, found in zip(self.tables, vectors, strict=True):
            table[rows.start : rows.stop] = found
        self._rows.update(zip(keys, rows, strict=True))


class _HashEmbedding:
    """spaCy's MultiHashEmbed, without a lexeme for each word.

    Its maxout layer's input is a sum over the attributes, and most of those have few distinct values.
    """

    @staticmethod
    def fits(layer: Model) -> bool:
        """One with word vectors, as in the larger models, does not."""
        first, maxouts = layer.layers[0], _nodes(layer, "maxout")
        by_spelling = first.name == "extract_features" and set(first.attrs["columns"]) <= _BY_SPELLING
        return by_spelling and [maxout.get_dim("nP") for maxout in maxouts] == [PIECES]

    def __init__(self, layer: Model) -> None:
        [maxout], [norm] = _nodes(layer, "maxout"), _nodes(layer, "layernorm")
        self.attributes = layer.layers[0].attrs["columns"]
        self._tables = sorted(_nodes(layer, "hashembed"), key=lambda table: table.attrs["column"])
        weights, self._bias = (pieces_together(np.asarray(maxout.get_param(name))) for name in "Wb")
        self._panels = list(map(pack, np.split(weights, len(self._tables))))
        self._norm = read_norm(norm)

    def __call__(self, values: dict[str, np.ndarray]) -> np.ndarray:
        distinct, index = zip(
            *(np.unique(values[name], return_inverse=True) for name in self.attributes), strict=True
        )
        starts = offsets_of(np.array(list(map(len, distinct))))
        products = np.empty((starts[-1], len(self._bias)), np.float32)
        for at, table in enumerate(self._tables):
            multiply(table.predict(distinct[at]), self._panels[at], products[starts[at] :])
        return maxout_of_sums(products, np.column_stack(index) + starts[:-1], self._bias, self._norm)


def _nodes(layer: Model, name: str) -> list[Model]:
    return [node for node in layer.walk() if node.name == name]


def _attribute(vocab: Any, name: str, words: list[str]) -> np.ndarray:
    """What `Doc.to_array` would give."""
    get = vocab.lex_attr_getters[intify_attr(name)]
    values = map(_shape if get is word_shape else get, words)
    return np.fromiter(map(get_string_id, values), np.uint64, len(words))


def _shape(word: str) -> str:
    return _shape_of_pattern(word.encode().translate(_SAME_SHAPE))


@lru_cache(maxsize=10_000)
def _shape_of_pattern(pattern: bytes) -> str:
    return word_shape(pattern.decode())


def _forget_unused_attributes(nlp: Language) -> None:
    """Working them out for each new word would cost more than embedding it."""
    models = filter(None, (getattr(pipe, "model", None) for _, pipe in nlp.pipeline))
    read = [node.attrs["columns"] for model in models for node in _nodes(model, "extract_features")]
    used = {intify_attr(name) for name in chain(["LOWER", "NORM", "LANG", "IS_SPACE"], *read)}
    vocab: Any = nlp.vocab
    vocab.lex_attr_getters = {attr: get for attr, get in vocab.lex_attr_getters.items() if attr in used}
