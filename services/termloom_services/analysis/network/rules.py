"""A pipeline's attribute rules and lemmatizers, applied to whole columns."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from spacy.attrs import LOWER
from spacy.tokens import Doc
from spacy.vocab import Vocab

from termloom_services.analysis.network import Unsupported
from termloom_services.analysis.trees import Column
from termloom_services.arrays.strings import compact, encode, regex_mask

Columns = dict[str, Column]  # By spaCy's attribute names.

WRITABLE = ("TAG", "POS", "MORPH", "LEMMA", "DEP")
_READABLE = ("TAG", "POS", "DEP", "LEMMA", "ORTH", "TEXT", "LOWER")
_REMEMBERED_LEMMAS = 200_000


class AttributeRules:
    """spaCy's attribute ruler, which maps fine tags to parts of speech and morphology."""

    def __init__(self, pipe: Any) -> None:
        self._rules = []
        for rule in pipe.patterns:
            for pattern in rule["patterns"]:
                if any(token.get("IS_SPACE") for token in pattern):
                    continue  # White space is never a token here.
                tests = [
                    (place, name, _test_for(name, wanted))
                    for place, token in enumerate(pattern)
                    for name, wanted in token.items()
                    if name != "IS_SPACE"
                ]
                values = rule["attrs"]
                if not all(name in WRITABLE and isinstance(value, str) for name, value in values.items()):
                    raise Unsupported(f"an attribute rule sets {values}")
                self._rules.append((tests, len(pattern), rule["index"] % len(pattern), values))
        self._read = {name for tests, *_ in self._rules for _, name, _ in tests}

    def __call__(self, columns: Columns, sentence_starts: np.ndarray) -> None:
        room = np.repeat(sentence_starts[1:], np.diff(sentence_starts)) - np.arange(sentence_starts[-1])
        read = {name: _Values(columns[name]) for name in self._read}  # No rule sees what another wrote.
        changes = defaultdict(list)
        for tests, length, index, values in self._rules:
            found = None
            for place, name, test in tests:
                if not (passing := test(read[name])):
                    break
                found = read[name].having(passing, found, place)
                found = found[room[found] >= length]
            else:
                for name, value in values.items():
                    changes[name].append(
                        ((np.flatnonzero(room >= length) if found is None else found) + index, value)
                    )
        for name, written in changes.items():
            columns[name].set_all(written)


class _Values:
    """A column with a number for each string that its tokens have."""

    def __init__(self, column: Column) -> None:
        table, index = compact(column.table, column.index)
        self.table, number = encode(table)
        self._index = number[index].astype(np.intp)
        self.numbers = {value: at for at, value in enumerate(self.table.to_pylist())}

    def among(self, values: Sequence[str]) -> list[int]:
        return [self.numbers[value] for value in values if value in self.numbers]

    def having(self, numbers: list[int], tokens: np.ndarray | None, ahead: int) -> np.ndarray:
        """Those of the tokens, by default all, that have one of the values so far ahead of them."""
        index = self._index[ahead:] if tokens is None else self._index[tokens + ahead]
        if len(numbers) == 1:
            fits = index == numbers[0]
        else:
            fits = (np.bincount(numbers, minlength=len(self.table)) > 0)[index]
        return np.flatnonzero(fits) if tokens is None else tokens[fits]


def _test_for(name: str, wanted: Any) -> Callable[[_Values], list[int]]:
    """Gives the numbers of the values that pass."""
    match wanted if name in _READABLE else None:
        case str():
            return lambda column: column.among([wanted])
        case {"IN": values} if len(wanted) == 1:
            return lambda column: column.among(values)
        case {"NOT_IN": values} if len(wanted) == 1:
            return lambda column: [at for value, at in column.numbers.items() if value not in values]
        case {"REGEX": str(pattern)} if len(wanted) == 1:
            return lambda column: np.flatnonzero(regex_mask(column.table, pattern)).tolist()
    raise Unsupported(f"an attribute rule tests {name} for {wanted}")


class RuleLemmas:
    """Asks spaCy's lemmatizer once for each spelling, part of speech and morphology."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self._known: dict[Hashable, str] = {}
        if pipe.lookups.has_table("lemma_index"):
            index = pipe.lookups.get_table("lemma_index")
            for key, words in list(index.items()):
                index[key] = frozenset(words)  # Stored as lists, which the lemmatizer searches one by one.

    def __call__(self, columns: Columns) -> None:
        keys, index = distinct_rows([columns[name] for name in ("ORTH", "POS", "MORPH", "LEMMA")])
        if len(self._known) > _REMEMBERED_LEMMAS:
            self._known.clear()
        if missing := [key for key in keys if key not in self._known]:
            self._known.update(zip(missing, self._lemmatize(missing), strict=True))
        lemmas = Column.of([self._known[key] for key in keys])
        columns["LEMMA"] = Column(lemmas.table, lemmas.index[index])

    def _lemmatize(self, keys: list[tuple[str, ...]]) -> list[str]:
        words, pos, morphs, lemmas = map(list, zip(*keys, strict=True))
        self._pipe.cache.clear()
        # The model's vocabulary would work out attributes that no lemmatizer reads.
        vocab = Vocab({LOWER: str.lower})
        doc = Doc(vocab, words, pos=pos, morphs=morphs, sent_starts=[True] * len(words))
        lemmatize, overwrite = self._pipe.lemmatize, self._pipe.overwrite
        return [
            lemma if lemma and not overwrite else lemmatize(doc[at])[0] for at, lemma in enumerate(lemmas)
        ]


def edited_lemmas(pipe: Any, forms: Column, edits: np.ndarray) -> Column:
    """The trainable lemmatizer predicts an edit for each token. One that does not fit changes nothing."""
    pairs, index = np.unique(forms.index.astype(np.int64) * len(pipe.labels) + edits, return_inverse=True)
    words, trees = forms.table.take(pairs // len(pipe.labels)).to_pylist(), pipe.labels
    chosen = zip(words, (pairs % len(trees)).tolist(), strict=True)
    lemmas = Column.of([pipe.trees.apply(trees[edit], word) or word for word, edit in chosen])
    return Column(lemmas.table, lemmas.index[index])


def distinct_rows(columns: Sequence[Column]) -> tuple[list[tuple[str, ...]], np.ndarray]:
    key = np.ravel_multi_index([c.index for c in columns], [len(c.table) for c in columns])
    _, first, index = np.unique(key, return_index=True, return_inverse=True)
    return list(zip(*(c.table.take(c.index[first]).to_pylist() for c in columns), strict=True)), index
