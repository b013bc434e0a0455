"""A vocabulary's names, ready to be searched, and where the corpus has them."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from termloom_services.arrays.groups import join, pair_keys, positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.records import join_rows
from termloom_services.arrays.strings import strings
from termloom_services.corpus.abbreviations import Abbreviations, locate_abbreviations
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.corpus.short_forms import ShortForms
from termloom_services.corpus.words import Words
from termloom_services.reading.schemes.scheme import ConceptScheme
from termloom_services.thesaurus.linking.alignment import Spelt
from termloom_services.thesaurus.linking.senses import long_forms
from termloom_services.thesaurus.linking.stemming import StemBags, bags_of
from termloom_services.thesaurus.linking.usage import StemUsage
from termloom_services.vectors.ngrams import ngram_keys
from termloom_services.vectors.sparse import count_pairs, heaviest
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Progress, no_progress

_SIZES = (3,)
_LONGEST_POSTINGS = 500
_NAMES_AT_ONCE = 50_000


@dataclass(frozen=True)
class Features:
    """The character n-grams of a vocabulary's stems, and the stems themselves."""

    keys: np.ndarray  # uint64, sorted
    idf: np.ndarray  # float32 a key, then one for all that the vocabulary lacks.

    def of(self, stems: pa.Array) -> csr_array:
        """A row a stem. Features that the vocabulary lacks come in columns after the others."""
        stem, keys = _feature_keys(stems)
        column = positions_in(self.keys, keys)
        unknown, number = np.unique(keys[column < 0], return_inverse=True)
        column[column < 0] = len(self.keys) + number
        rows = count_pairs(stem, column, (len(stems), len(self.keys) + len(unknown)))
        rows.data *= self.idf[np.minimum(rows.indices, len(self.keys))]
        return rows


@dataclass(frozen=True)
class SchemeIndex:
    """Its names are the vocabulary's, and then what the corpus says that its short forms stand for."""

    name: pa.Array
    concept: np.ndarray  # int32 a name.
    exact: np.ndarray  # bool a name.
    spelt: Spelt
    bag_keys: np.ndarray  # uint64, sorted
    by_bag_key: np.ndarray  # int32 a key: its name.
    features: Features
    postings: csr_array  # A row a feature: the names in which it weighs most.
    mentions: Matches  # In the corpus's sample, in order. `phrase` is the concept.
    terms: np.ndarray  # Rows of a term's id, and a concept that it is a name of.
    passages: csr_array  # A row a passage, with a 1 for each concept in it.
    spread: np.ndarray  # In how many passages each concept is.
    defined: Abbreviations  # The corpus's.

    def same_as(self, bags: StemBags) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the bags, and the names that have just their stems."""
        keys = bags.keys()
        first, end = np.searchsorted(self.bag_keys, keys), np.searchsorted(self.bag_keys, keys, "right")
        bag, at = spread(first, np.minimum(end, first + _LONGEST_POSTINGS * (keys != 0)))
        return bag, self.by_bag_key[at]


def index_scheme(
    corpus: SegmentedCorpus, usage: StemUsage, scheme: ConceptScheme, *, progress: Progress = no_progress
) -> SchemeIndex:
    text, words, names, owner = corpus.text, corpus.sample_words, scheme.name.to_pylist(), scheme.owner()
    short_forms = ShortForms(text, corpus.words, defined=_abbreviations(corpus))
    found = _find_all(words, names, progress)
    # Where a concept has other names, they say what its short form means better than the corpus does.
    alone = np.unique(found.phrase[np.diff(scheme.offsets)[owner[found.phrase]] == 1]).tolist()
    longs = long_forms(text, words, short_forms, [names[number] for number in alone])
    short = [number for number in alone if names[number] in longs]
    names += [longs[names[number]].most_common(1)[0][0] for number in short]
    source = np.append(np.arange(len(owner)), np.array(short, int))

    bags = bags_of(names, text.language)
    stem, keys = _feature_keys(bags.stems)
    distinct, column = np.unique(keys, return_inverse=True)
    holders = np.bincount(column, np.bincount(bags.rows.indices, minlength=len(bags.stems))[stem])
    features = Features(distinct, (1 + np.log((1 + len(names)) / (1 + np.append(holders, 0)))).astype("f4"))
    stem_features, bag_keys = features.of(bags.stems), bags.keys()
    postings = heaviest(unit_rows(bags.rows @ stem_features).T.tocsr(), _LONGEST_POSTINGS)
    order = np.argsort(bag_keys, kind="stable").astype(np.int32)

    longest = found.longest()
    at = np.flatnonzero(np.isin(_span_keys(found), _span_keys(longest)))  # Concepts may share a name.
    at = at[np.argsort(found.start[at], kind="stable")]
    mentions = Matches(owner[found.phrase[at]], found.start[at], found.end[at])
    passage = usage.passage_of(mentions.start)
    passages = count_pairs(passage, mentions.phrase, (usage.passages.shape[1], len(scheme))).sign()
    return SchemeIndex(
        name=strings(names),
        concept=owner[source],
        exact=scheme.exact[source],
        spelt=Spelt(bags, stem_features, usage.rows(bags.stems)),
        bag_keys=bag_keys[order],
        by_bag_key=order,
        features=features,
        postings=postings,
        mentions=mentions,
        terms=_terms_among(corpus, mentions),
        passages=passages,
        spread=np.bincount(passages.indices, minlength=len(scheme)),
        defined=short_forms.defined,
    )


def _abbreviations(corpus: SegmentedCorpus) -> Abbreviations:
    """All of them, since a mention means what its own document says."""
    found = []
    for excerpt in corpus.excerpts():
        own = locate_abbreviations(excerpt.text)
        found.append(replace(own, sentence=excerpt.sentences.rows(own.sentence)))
    return join_rows(found)


def _terms_among(corpus: SegmentedCorpus, mentions: Matches) -> np.ndarray:
    sample = corpus.sample()
    first = sample.all_terms.occurrences(sample.ids, most=1)
    start = sample.tokens.rows(first.start)
    term, mention = join(pair_keys(start, start + first.end - first.start), _span_keys(mentions))
    return np.column_stack([sample.ids[term], mentions.phrase[mention]])


def _feature_keys(stems: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    listed = stems.to_pylist()
    stem, keys = ngram_keys(listed, _SIZES)
    return np.append(stem, np.arange(len(listed))), np.append(keys, string_keys(listed))


def _find_all(words: Words, names: list[str], progress: Progress) -> Matches:
    batches = []
    for start in range(0, len(names), _NAMES_AT_ONCE):
        progress(start, len(names))
        found = find(words, names[start : start + _NAMES_AT_ONCE])
        batches.append(Matches(found.phrase + start, found.start, found.end))
    return Matches.joined(batches)


def _span_keys(found: Matches) -> np.ndarray:
    return pair_keys(found.start, found.end)
