"""Gives terms the chance that they mean each concept of a vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array, vstack

from termloom_services.arrays.groups import best_of, join, pair_keys, ranks
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Model, Part
from termloom_services.reading.schemes.scheme import ConceptScheme
from termloom_services.results.concepts import Concepts
from termloom_services.thesaurus.linking.company import glossed, shared_passages
from termloom_services.thesaurus.linking.comparing import Comparison
from termloom_services.thesaurus.linking.parts import STEM_USAGE, encoded_parts, index_part
from termloom_services.thesaurus.linking.senses import NameSenses, Sense, sampled
from termloom_services.vectors.sparse import heaviest
from termloom_shared.plain import Json, KnownSynonyms, Progress, no_progress

_LIKENESSES = {"letters": 1, "words": 2, "encoder": 2}
_EVEN_ODDS, _STEEPNESS = 2 / 3, 10  # Each tenth of evidence multiplies a concept's odds against none by e.
_MOST_IN_DOUBT = 0.9  # So that a short form or a loose synonym alone is never sure.
_DERIVED = 0.8  # Nor is a shared stem: "hypertensive" may do for hypertension, but an author is no authority.
LEAST_CHANCE = 0.1
_BY_PASSAGES, _FEW_NAMES = 5, 10_000
_SENSES_AT_ONCE = 500


class Linker:
    """`known` is what people have merged. Making one may suspend a job, as `Model.get` does."""

    def __init__(
        self,
        model: Model,
        scheme: Part[ConceptScheme],
        known: KnownSynonyms | None = None,
        progress: Progress = no_progress,
    ) -> None:
        index, encoded = index_part(scheme), encoded_parts(model, scheme)
        model.require(index, NAME_LINKS, *encoded)
        self.text, self.words, self.scheme = model.get(TEXT), model.get(WORDS), model.get(scheme)
        self.index, self._usage = model.get(index), model.get(STEM_USAGE)
        self._sample_words = model.get(CORPUS).sample_words
        self._encoded, self._progress = next(map(model.get, encoded), None), progress
        self.concepts = Concepts(known or KnownSynonyms(), self.words, model.get(NAME_LINKS))
        self.senses = NameSenses(self.text, self.words, model.get(TERMS), self.concepts, self.index.defined)

    def link(self, groups: Sequence[Sequence[str]]) -> csr_array:
        """A row for each group of synonyms, and a column a concept. What a row lacks of 1 is for none."""
        return self.link_senses(self.senses.of(groups), len(groups))

    def link_senses(self, senses: Iterable[tuple[int, float, Sense]], size: int) -> csr_array:
        """Each comes after its row, and its share in that."""
        numbers: dict[Sense, int] = {}
        mixed = np.array([(at, numbers.setdefault(one, len(numbers)), share) for at, share, one in senses])
        distinct, batches = list(numbers), [csr_array((0, len(self.scheme)))]
        for start in range(0, len(distinct), _SENSES_AT_ONCE):
            self._progress(start, len(distinct))
            batches.append(self._chances(distinct[start : start + _SENSES_AT_ONCE]))
        row, column, share = mixed.reshape(-1, 3).T
        shares = coo_array((share, (row.astype(int), column.astype(int))), (size, len(distinct)))
        return (shares @ vstack(batches, "csr")).tocsr()

    def suggestions(self, chances: csr_array, limit: int, least: float = LEAST_CHANCE) -> list[list[Json]]:
        """For each row, its concepts' `code`, `name` and `score`, best first."""
        cells = chances.tocoo()
        order = np.lexsort((cells.col, -cells.data, cells.row))
        order = order[(ranks(cells.row[order]) < limit) & (cells.data[order].round(3) >= least)]
        found: list[list[Json]] = [[] for _ in range(chances.shape[0])]
        for at, concept in zip(order.tolist(), self.scheme.describe(cells.col[order]), strict=True):
            found[cells.row[at]].append(concept | {"score": round(float(cells.data[at]), 3)})
        return found

    def _chances(self, senses: Sequence[Sense]) -> csr_array:
        """A softmax over each sense's concepts and none. A concept counts by its best pair of names."""
        sense, concept, features = self._evidence(senses)
        logits = _STEEPNESS * (_weighed(features) - _EVEN_ODDS)
        best = best_of(pair_keys(sense, concept), logits)
        sense, odds = sense[best], np.exp(logits[best])
        odds /= max(1, len(self.index.name) / _FEW_NAMES) ** 0.5  # The more names, the more fit by chance.
        chances = odds / (1 + np.bincount(sense, odds))[sense]
        return csr_array((chances, (sense, concept[best])), (len(senses), len(self.scheme)))

    def _evidence(self, senses: Sequence[Sense]) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """For pairs of names: the sense of the one, the concept of the other, and their features."""
        rows = [(at, name, short) for at, one in enumerate(senses) for short in (0, 1) for name in one[short]]
        owner, is_short = (np.array([row[column] for row in rows], np.int32) for column in (0, 2))
        names, index = [name for _, name, _ in rows], self.index
        found = sampled(self._sample_words, names)
        found = found.take(is_short[found.phrase] == 0)
        found = replace(found, phrase=owner[found.phrase])
        passage = self._usage.passage_of(found.start)
        company = {
            "passages": shared_passages(index, found.phrase, passage, len(senses)),
            "brackets": glossed(self.text, index, found, len(senses)),
        }
        near, concept = (heaviest(company["passages"].copy(), _BY_PASSAGES) + company["brackets"]).nonzero()
        at, name = join(near, owner)
        comparison = Comparison(names, self.text.language, index, self._usage, self._encoded)
        (name, row), features = comparison.measured(
            [*comparison.candidates(), (name, self.scheme.offsets[concept[at]])]
        )
        sense, concept = owner[name], index.concept[row]
        for feature, cells in company.items():
            features[feature] = cells[sense, concept] if len(sense) else np.zeros(0)
        return sense, concept, features | {"short": is_short[name]}


def _weighed(features: dict[str, np.ndarray]) -> np.ndarray:
    """The same spelling, and a gloss in brackets, each count as much as all likeness. A doubt halves it."""
    shares = {name: share for name, share in _LIKENESSES.items() if name in features}
    likeness = sum(share * features[name] for name, share in shares.items()) / sum(shares.values())
    by_names = np.where(features["derived"], _DERIVED * likeness, likeness + features["spelling"])
    in_doubt = features["short"] | features["loose"]
    by_names = np.where(in_doubt, np.minimum(by_names / 2, _MOST_IN_DOUBT), by_names)
    return by_names + features["brackets"] + features["passages"] / 4


def names_of(members: Sequence[Json]) -> list[list[str]]:
    return [[member["term"], *member["aliases"]] for member in members]
