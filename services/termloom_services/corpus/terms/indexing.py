"""Makes the term index out of the proposals and their occurrences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Text
from termloom_services.arrays.groups import commonest
from termloom_services.arrays.ranges import offsets_of, spread_evenly
from termloom_services.arrays.records import join_rows, take_rows
from termloom_services.arrays.strings import fold_all
from termloom_services.arrays.tallies import Tally
from termloom_services.corpus.matching import count_readings
from termloom_services.corpus.scanning import Scanner
from termloom_services.corpus.terms import selection
from termloom_services.corpus.terms.index import TermIndex, TermRows, TermTable
from termloom_services.corpus.terms.occurrences import CorpusOccurrences, OccurrenceCounts, record_occurrences
from termloom_services.corpus.terms.proposing import propose_terms
from termloom_services.corpus.terms.spellings import spellings
from termloom_services.corpus.words import Words
from termloom_shared.plain import Progress, no_progress

_KIND_SAMPLE = 100  # Occurrences.


def index_terms(
    text: Text, words: Words, *, quantifiers: bool = False, progress: Progress = no_progress
) -> TermIndex:
    """For a text that one process can hold. A build takes the same steps a segment at a time."""
    proposed, marks = propose_terms(text, words, quantifiers=quantifiers)
    progress(1, 3)
    proposed = selection.worth_searching(proposed, selection.MOST_SEARCHED)
    scanner = scanner_for([proposed])
    own = record_occurrences(text, words, marks, scanner.keys, scanner.find(words))
    progress(2, 3)
    found = CorpusOccurrences([own], np.zeros(1, int))
    counts = found.counts(proposed.keys)
    kept = selection.worth_indexing(proposed, counts, selection.FILLED_TO, 0, selection.MOST_TERMS)
    return found.index(ranked([term_rows(text, words, found, proposed.take(kept))]), in_memory=True)


def scanner_for(proposed: Sequence[Tally], terms: TermRows | None = None) -> Scanner:
    columns = [(one.keys, one.numbers("head"), one.numbers("length")) for one in proposed]
    columns += [(terms.key, terms.head, terms.length)] if terms else []
    return Scanner.of(*map(np.concatenate, zip(*columns, strict=True)))


def term_rows(text: Text, words: Words, found: CorpusOccurrences, proposed: Tally) -> TermRows:
    """For proposals that have occurrences."""
    keys, counts = proposed.keys, found.counts(proposed.keys)
    term, forms = spellings(text.tokens, words, *found.spellings(keys), keys)
    evidence, completeness = selection.judge(proposed, counts)
    matches, readings = _with_other_readings(words, term, keys, counts.matches)
    return TermRows(
        key=keys,
        term=term,
        forms=forms,
        folded=fold_all(term),
        count=counts.usable.copy(),
        matches=matches,
        wholes=counts.whole.copy(),
        kind=_kinds(text, found, keys, counts),
        completeness=completeness,
        evidence=evidence,
        head=proposed.numbers("head"),
        length=proposed.numbers("length"),
        readings=readings,
    )


def recounted(words: Words, found: CorpusOccurrences, rows: TermRows) -> TermRows:
    """With the `matches` and `readings` that they have now."""
    rows = take_rows(rows, np.argsort(rows.key))
    matches, readings = _with_other_readings(words, rows.term, rows.key, found.counts(rows.key).matches)
    return replace(rows, matches=matches, readings=readings)


def ranked(parts: Sequence[TermRows], dropped: np.ndarray | Sequence[int] = ()) -> TermTable:
    """Of the parts' rows, numbered through, but for some."""
    key, count = (np.concatenate([getattr(part, name) for part in parts]) for name in ("key", "count"))
    kept = np.delete(np.arange(len(key)), np.asarray(dropped, int))
    by_key = kept[np.argsort(key[kept])]
    rank = np.argsort(-count[by_key], kind="stable")
    ids = np.empty(len(rank), np.int32)
    ids[rank] = np.arange(len(rank))
    ordered = join_rows(parts, by_key[rank])
    return TermTable(**vars(ordered), keys=key[by_key], by_key=ids, offsets=offsets_of(ordered.count))


def _kinds(text: Text, found: CorpusOccurrences, keys: np.ndarray, counts: OccurrenceCounts) -> np.ndarray:
    offsets = offsets_of(counts.usable)
    term, occurrence = spread_evenly(offsets, counts.usable, _KIND_SAMPLE)
    last = found.columns(keys, offsets)[1][occurrence] - 1
    seen = text.entities.covered[text.tokens.sentence_of(last)]
    return commonest(term[seen], text.entities.kind[last[seen]], len(keys)).astype(np.uint8)


def _with_other_readings(
    words: Words, term: pa.Array, keys: np.ndarray, matches: np.ndarray
) -> tuple[np.ndarray, pa.Array]:
    """A search for "email" also finds the term "e-mail"."""
    readings = words.read(term.to_pylist(), as_list=False)
    read = readings.keys()
    own = read == keys[readings.phrase]
    matches = matches * np.bincount(readings.phrase[own], minlength=len(keys))
    matches += count_readings(words, readings.take(np.flatnonzero(~own)), len(keys))
    offsets = offsets_of(np.bincount(readings.phrase[~own], minlength=len(keys)), np.int32)
    return matches.astype(np.int32), pa.ListArray.from_arrays(offsets, read[~own])
