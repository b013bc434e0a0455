"""A corpus's glossary as it is stored: a row a concept, best first and the rejected ones last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.arrays.groups import ranks
from termloom_services.arrays.strings import among, fold_all, positions
from termloom_services.corpus.examples import describe_occurrences, examples
from termloom_services.corpus.matching import find
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.results.concepts import Concepts
from termloom_shared.plain import Json, KnownSynonyms
from termloom_shared.spelling import fold

ACCEPT, REJECT, UNJUDGED = "accept", "reject", "none"
SURE = 0.9  # From this chance on, a term is published unjudged.

_STRINGS = pa.list_(pa.large_string())
COLUMNS = pa.schema(
    {
        "term": pa.large_string(),
        "aliases": _STRINGS,
        "forms": _STRINGS,
        "count": pa.int64(),
        "total": pa.int64(),
        "score": pa.float64(),
        "sure": pa.bool_(),
        "verdict": pa.large_string(),
        "definition": pa.struct({"text": pa.large_string(), "document": pa.large_string()}),
        "member_of": _STRINGS,
        "code": pa.large_string(),
    }
)
_NO_SYNONYMS = KnownSynonyms()
_BATCH, _EXAMPLES = 5000, 3


@dataclass(frozen=True)
class GlossaryTables:
    concepts: pa.Table  # With the `COLUMNS`.
    keys: pa.Array  # For each concept, those of its names as text; see `Concepts.keys`.
    questions: np.ndarray  # The unjudged rows, the one most worth judging first.
    against: str  # As in `RankedTerms`.
    note: Json = field(default_factory=dict)  # See `SegmentedCorpus.note`.

    def select(
        self,
        verdict: str | None = None,
        accepted: bool = False,
        min_score: float = 0,
        set: str | None = None,
        defined: bool | None = None,
        contains: str = "",
    ) -> np.ndarray:
        """Rows. Without a `verdict`, none that is rejected."""
        verdicts = self._column("verdict").fill_null(UNJUDGED)
        chosen = among(verdicts, [verdict]) if verdict else ~among(verdicts, [REJECT])
        chosen = chosen & (self._column("score").to_numpy() >= min_score)
        if accepted:
            chosen &= among(verdicts, [ACCEPT])
        if defined is not None:
            chosen &= self._column("definition").is_valid().to_numpy(zero_copy_only=False) == defined
        if set:
            sets = self._column("member_of")
            chosen &= _owners(sets, among(sets.flatten(), [set]))
        if contains:
            forms = self._column("forms")
            in_term, in_form = (
                pc.match_substring(fold_all(names), fold(contains)).to_numpy(zero_copy_only=False)
                for names in (self._column("term"), forms.flatten())
            )
            chosen &= in_term | _owners(forms, in_form)
        return np.flatnonzero(chosen)

    def sure(self, rows: np.ndarray) -> np.ndarray:
        return rows[self._column("sure").to_numpy(zero_copy_only=False)[rows]]

    def rows_of(self, words: Words, terms: Sequence[str]) -> np.ndarray:
        """The concept that each term is a name of, or -1."""
        found = positions(list(map(str, Concepts(_NO_SYNONYMS, words).keys(terms))), self.keys.flatten())
        return np.append(self.keys.value_parent_indices().to_numpy(), -1)[found]

    def describe(self, rows: np.ndarray) -> Iterator[Json]:
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            yield from self.concepts.take(batch).to_pylist()

    def _column(self, name: str) -> pa.Array:
        return self.concepts[name].combine_chunks()


def names_for_verdicts(
    words: Words, terms: TermIndex, glossary: GlossaryTables | None, typed: Sequence[str]
) -> dict[str, list[str]]:
    """For each term its commonest spelling, then its concept's other names and forms, as far as known."""
    names = {
        term: [terms.term[one].as_py(), *terms.forms[one].as_py()] if one >= 0 else [term]
        for term, one in zip(typed, terms.ids(words, typed).tolist(), strict=True)
    }
    if glossary:
        rows = glossary.rows_of(words, typed)
        for number, concept in zip(
            np.flatnonzero(rows >= 0), glossary.describe(rows[rows >= 0]), strict=True
        ):
            names[typed[int(number)]] += [concept["term"], *concept["forms"]]
    return names


def with_examples(text: Text, words: Words, terms: TermIndex, concepts: Sequence[Json]) -> list[Json]:
    labels = [concept["term"] for concept in concepts]
    ids = terms.ids(words, labels)
    indexed, others = np.flatnonzero(ids >= 0), np.flatnonzero(ids < 0)
    found: dict[int, list[Json]] = {number: [] for number in others.tolist()}
    found |= zip(indexed.tolist(), examples(text, terms, ids[indexed], _EXAMPLES), strict=True)
    matches = find(words, [labels[number] for number in others])
    first = matches.take(ranks(matches.phrase) < _EXAMPLES)
    for number, example in zip(others[first.phrase], describe_occurrences(text, words, first), strict=True):
        found[number].append(example)
    return [concept | {"examples": found[number]} for number, concept in enumerate(concepts)]


def _owners(lists: pa.Array, wanted: np.ndarray) -> np.ndarray:
    """Which lists have a wanted item."""
    return np.bincount(lists.value_parent_indices().to_numpy()[wanted], minlength=len(lists)) > 0
