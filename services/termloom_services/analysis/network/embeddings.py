"""A token's embedding depends only on its spelling and on whether a space follows, so it is computed once."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from spacy.attrs import intify_attr
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from termloom_services.analysis.tokens import space_follows
from termloom_services.annotation import Tokens

_CAPACITY = 80_000


class Embeddings:
    """`tables` has one array for each of the pipeline's embedding layers. All are indexed alike."""

    def __init__(self, nlp: Language, layers: Sequence[Model]) -> None:
        self._nlp, self._layers = nlp, layers
        self._rows: dict[tuple[str, bool], int] = {}
        self.tables: list[np.ndarray] = []
        _forget_unused_attributes(nlp, layers)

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
        with self._nlp.memory_zone():
            doc = Doc(self._nlp.vocab, [word for word, _ in keys], [space for _, space in keys])
            vectors = [layer.predict([doc])[0] for layer in self._layers]
        if not self.tables:
            capacity = max(_CAPACITY, len(keys))
            self.tables = [np.empty((capacity, found.shape[1]), np.float32) for found in vectors]
        first = len(self._rows)
        for table, found in zip(self.tables, vectors, strict=True):
            table[first : first + len(keys)] = found
        self._rows.update(zip(keys, range(first, first + len(keys)), strict=True))


def _forget_unused_attributes(nlp: Language, layers: Sequence[Model]) -> None:
    """Working them out for each new word would cost more than embedding it."""
    read = [
        node.attrs["columns"] for layer in layers for node in layer.walk() if node.name == "extract_features"
    ]
    used = {intify_attr(name) for name in chain(["LOWER", "NORM", "LANG", "IS_SPACE"], *read)}
    vocab: Any = nlp.vocab
    vocab.lex_attr_getters = {attr: get for attr, get in vocab.lex_attr_getters.items() if attr in used}
