"""A thesaurus's words after an increment: the old ones counted anew, and those that the new text brings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import first_equal
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.records import join_rows, take_rows
from termloom_services.arrays.strings import encode, fold_all, positions, regex_mask
from termloom_services.corpus.excerpts import CorpusExcerpt
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.results.thesaurus import Headwords
from termloom_services.results.word_list import WordList
from termloom_services.thesaurus.alt import neighbours as alt
from termloom_services.thesaurus.default.lexicon import MOST_WORDS, find_words, is_attached
from termloom_services.thesaurus.options import Options


@dataclass(frozen=True)
class WordRows:
    """The columns of `Headwords`."""

    term: pa.Array
    forms: pa.Array
    pos: np.ndarray
    count: np.ndarray
    matches: np.ndarray

    @staticmethod
    def of(words: Headwords) -> "WordRows":
        return WordRows(words.term, words.forms, words.pos, words.count, words.matches)


def recounted(corpus: SegmentedCorpus, old: Headwords, options: Options, *, after_loss: bool) -> WordRows:
    """A word that is gone has the count 0, and so has one that was only there for a link."""
    is_alt, rows = options.method == "alt", WordRows.of(old)
    matches = alt.count_spellings(corpus, old.term) if is_alt else corpus.count(old.term.to_pylist())
    if after_loss:
        rows = replace(rows, forms=_extant_forms(corpus, old))
        # The text may never spell a base form.
        unspelt = np.flatnonzero(matches == 0)
        forms = rows.forms.take(unspelt)
        owner = unspelt[forms.value_parent_indices().to_numpy()]
        np.maximum.at(matches, owner, corpus.count(forms.flatten().to_pylist()))
    else:
        matches = np.maximum(matches, old.matches)
    # Words that are spelt alike keep their shares of the matches.
    count = np.rint(old.count * (matches / old.matches.clip(1))).astype(np.int64)
    return replace(rows, count=np.maximum(count, (matches > 0) & (old.count > 0)), matches=matches)


def new_words(
    corpus: SegmentedCorpus, added: CorpusExcerpt, old: Headwords, options: Options, lists: Sequence[WordList]
) -> WordRows:
    """Another part of speech of a known word is likelier a tagging error, and waits for a training."""
    if not len(added.tokens):
        return take_rows(WordRows.of(old), np.zeros(0, int))
    if options.method == "alt":
        spellings = alt.cleaned_for(added.text, options.stop_words).words
        found = WordRows.of(alt.headwords_of(spellings, alt.count_spellings(corpus, spellings), lists))
        sound = found.matches >= options.min_count
    else:
        found = WordRows.of(find_words(corpus, added, [])[0])
        sound = _are_established(corpus, found)
    sound[old.find(found.term.to_pylist(), all_forms=True)[0]] = False
    sound &= first_equal(encode(fold_all(found.term))[1]) == np.arange(len(sound))
    return take_rows(replace(found, count=found.matches), np.flatnonzero(sound))


def merged(old: WordRows, new: WordRows) -> tuple[Headwords, np.ndarray, int]:
    """Commonest first; the row that each had in `old`, or -1; and how many are past the limit."""
    both = join_rows([old, replace(new, forms=new.forms.cast(old.forms.type))])
    order = np.argsort(-both.count, kind="stable")[: np.count_nonzero(both.count)]
    order, past = np.split(order, [MOST_WORDS])
    return Headwords.of(**vars(take_rows(both, order))), np.where(order < len(old.pos), order, -1), len(past)


def _extant_forms(corpus: SegmentedCorpus, words: Headwords) -> pa.Array:
    """By their very spelling, since the matcher takes one inflection for another."""
    forms, owner = words.forms.flatten(), words.forms.value_parent_indices().to_numpy()
    lower, extant = pc.utf8_lower(forms), np.zeros(len(forms), bool)
    for spellings in (corpus.text.tokens.forms, corpus.terms.term, corpus.terms.forms.flatten()):
        extant |= positions(lower, pc.utf8_lower(spellings)) >= 0
    # The index has no verb with its particle.
    verbs = np.flatnonzero(~extant & (words.pos[owner] == Pos.VERB) & regex_mask(forms, " "))
    extant[verbs] = corpus.count(forms.take(verbs).to_pylist()) > 0
    offsets = offsets_of(np.bincount(owner[extant], minlength=len(words)))
    return pa.LargeListArray.from_arrays(offsets, forms.filter(extant))


def _are_established(corpus: SegmentedCorpus, found: WordRows) -> np.ndarray:
    """In a little text any phrase looks fixed, so the corpus's counts decide."""
    readings = corpus.words.read(found.term.to_pylist(), as_list=False)
    rarest = np.full(len(found.pos), len(corpus.words.stream))
    owner = np.repeat(readings.phrase, np.diff(readings.offsets))
    np.minimum.at(rarest, owner, corpus.words.counts(readings.words))
    return is_attached(found.matches, rarest) | ~regex_mask(found.term, " ")
