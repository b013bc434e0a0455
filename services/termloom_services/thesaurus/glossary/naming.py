"""The names of a glossary's concepts, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.arrays.groups import first_equal, pair_keys
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import encode, strings
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.corpus.terms.ranking import RankedTerms
from termloom_shared.plain import Json


@dataclass(frozen=True)
class NameTable:
    term: pa.Array
    forms: pa.Array
    ids: np.ndarray  # In the term index, or -1.
    counts: np.ndarray
    chances: np.ndarray

    @staticmethod
    def of(
        corpus: SegmentedCorpus, ranked: RankedTerms, others: Sequence[str], where: Json | None
    ) -> "NameTable":
        """The ranked terms, then other phrases."""
        words, terms = corpus.words, corpus.terms
        counts, ids = corpus.count(others, where), terms.ids(words, others)
        entries: list[Json] = [
            terms.entry(one) if one >= 0 else {"term": phrase, "forms": []}
            for phrase, one in zip(others, ids.tolist(), strict=True)
        ]
        return NameTable(
            pa.concat_arrays([ranked.term, strings(one["term"] for one in entries)]),
            pa.concat_arrays([ranked.forms, pa.array([one["forms"] for one in entries], ranked.forms.type)]),
            np.append(ranked.ids, ids),
            np.append(ranked.counts, counts),
            np.append(ranked.chances, np.zeros(len(others))),
        )

    def take(self, rows: np.ndarray) -> "NameTable":
        return NameTable(*(column.take(rows) for column in vars(self).values()))

    def spellings(self) -> tuple[pa.Array, np.ndarray]:
        """Each name's, commonest first; and the name of each."""
        name = np.append(np.arange(len(self.ids)), self.forms.value_parent_indices())
        order = np.argsort(name, kind="stable")
        written = pa.concat_arrays([self.term, self.forms.flatten().cast(self.term.type)])
        return written.take(order), name[order]

    def base_forms(self, corpus: Names) -> pa.Array:
        indexed = self.ids >= 0
        return pc.replace_with_mask(self.term, indexed, strings(corpus.base_forms(self.ids[indexed])))


def other_names(labels: pa.Array, names: pa.Array, concept: np.ndarray) -> pa.Array:
    """For each concept its distinct names but the label. `concept` is sorted."""
    _, number = encode(pa.concat_arrays([labels, names]))
    keys = pair_keys(np.append(np.arange(len(labels)), concept), number)
    kept = (first_equal(keys) == np.arange(len(keys)))[len(labels) :]
    offsets = offsets_of(np.bincount(concept[kept], minlength=len(labels)))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), names.filter(kept))
