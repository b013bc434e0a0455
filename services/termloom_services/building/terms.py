"""The steps that choose the terms, find them in each segment, and describe those that are new or changed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.records import take_rows
from termloom_services.arrays.tallies import Partition, Tally, sorted_groups, totals
from termloom_services.building.drafts import Made, Work
from termloom_services.building.late import CANDIDATES, keys_lost_from_late
from termloom_services.building.words import FORM_NUMBERS, PROPOSALS
from termloom_services.corpus.scanning import Scanner
from termloom_services.corpus.segments import (
    SEGMENT_TERMS,
    SEGMENT_TEXT,
    SEGMENT_WORDS,
    TERM_TABLE,
    SegmentTerms,
)
from termloom_services.corpus.terms import selection
from termloom_services.corpus.terms.index import TermRows, TermTable
from termloom_services.corpus.terms.indexing import ranked, recounted, scanner_for, term_rows
from termloom_services.corpus.terms.occurrences import record_occurrences
from termloom_services.corpus.views import occurrences_of
from termloom_services.pieces import Life, Piece
from termloom_services.sets.profiles.ties import ConjunctPostings, conjunct_checksums, find_conjuncts

_SEEN_ONCE_AN_INCREMENT = 2_000  # So many terms are taken in besides those that recur.
_NOISE = 0.25  # A segment that is indexed again may give a term slightly other evidence.


@dataclass(frozen=True)
class DescribedTerms:
    """They take the place of the previous model's terms with the keys `replaced`."""

    rows: TermRows
    replaced: np.ndarray


CONJUNCTS = Piece("conjuncts", ConjunctPostings, per_segment=True, life=Life.INCREMENTS)
DESCRIBED = Piece("described terms", DescribedTerms, life=Life.BUILD)
_SCANNER = Piece("scanner", Scanner, life=Life.BUILD)


def choose_candidates(work: Work, partition: Partition) -> Made:
    """Those that the added segments speak for and that are no terms yet, with all the corpus's evidence."""
    proposed = Tally.sum([one.tally for one in work.added(PROPOSALS)], partition)
    if known := work.before.maybe(TERM_TABLE):
        is_new = positions_in(known.keys, proposed.keys) < 0
        if removed := [one.tally for one in work.removed(PROPOSALS)]:
            had = totals(removed, proposed.keys).sum(axis=1)
            is_new &= (had == 0) | (proposed.counts.sum(axis=1) > had + _NOISE)
        proposed = proposed.take(np.flatnonzero(is_new))
        proposed = Tally(proposed.keys, _evidence(work, proposed.keys), proposed.labels)
    return {CANDIDATES: selection.worth_searching(proposed, selection.MOST_SEARCHED // partition.of)}


def prepare_scan(work: Work, _: Partition) -> Made:
    return {_SCANNER: scanner_for(work.now.all(CANDIDATES), work.before.maybe(TERM_TABLE))}


def scan_segment(work: Work, segment: Partition) -> Made:
    text, words = work.now.one(SEGMENT_TEXT, segment.number), work.now.one(SEGMENT_WORDS, segment.number)
    proposals, scanner = work.now.one(PROPOSALS, segment.number), work.now.one(_SCANNER)
    found = record_occurrences(text, words, proposals.marks, scanner.keys, scanner.find(words))
    form = work.now.one(FORM_NUMBERS).of(text.tokens.forms)[text.tokens.form]
    return {
        SEGMENT_TERMS: SegmentTerms(**vars(found), form=form),
        CONJUNCTS: find_conjuncts(text, found.usable),
    }


def describe(work: Work, partition: Partition) -> Made:
    found, known = occurrences_of(work.now), work.before.maybe(TERM_TABLE)
    chosen, replaced = [], np.zeros(0, np.uint64)
    if work.draft.added:
        proposed = work.now.one(CANDIDATES, partition.number)
        room = max(selection.FILLED_TO - (len(known) if known else 0), 0)
        limits = (room, _SEEN_ONCE_AN_INCREMENT if known else 0, selection.MOST_TERMS)
        rows = selection.worth_indexing(
            proposed, found.counts(proposed.keys), *(one // partition.of for one in limits)
        )
        chosen.append(proposed.take(rows))
    if known:
        ids = _changed(work, known, partition)
        replaced, labels = known.key[ids], pa.table({"head": known.head[ids], "length": known.length[ids]})
        proposed = Tally(replaced, _evidence(work, replaced), labels)
        stays = selection.is_supported(proposed) & (found.counts(replaced).usable > 0)
        chosen.append(proposed.take(np.flatnonzero(stays)))
    return {DESCRIBED: DescribedTerms(term_rows(work.text, work.words, found, Tally.sum(chosen)), replaced)}


def rank(work: Work, _: Partition) -> Made:
    described = work.now.all(DESCRIBED)
    rows = [one.rows for one in described]
    if not (known := work.before.maybe(TERM_TABLE)):
        return {TERM_TABLE: ranked(rows)}
    replaced = known.ids_of_keys(np.concatenate([one.replaced for one in described]))
    # A new term may be another reading of one that is itself unchanged, as "email" is of "e-mail".
    read = known.ids_of_keys(np.concatenate([one.readings.flatten().to_numpy() for one in rows]))
    others = np.setdiff1d(read[read >= 0], replaced)
    rows.append(recounted(work.words, occurrences_of(work.now), take_rows(known.rows(), others)))
    return {TERM_TABLE: ranked([known.rows(), *rows], np.append(replaced, others))}


def _evidence(work: Work, keys: np.ndarray) -> np.ndarray:
    return totals([one.tally for one in work.now.all(PROPOSALS)], keys)


def _changed(work: Work, known: TermTable, partition: Partition) -> np.ndarray:
    """The ids of the partition's terms whose rows no longer hold, in the order of their keys."""
    own = partition.within(known.keys)
    ids, keys = known.by_key[own], known.keys[own]
    is_changed = _differ(work, keys) | np.isin(keys, keys_lost_from_late(work))
    if work.draft.removed:
        listed = (work.added(CONJUNCTS), work.removed(CONJUNCTS))
        now, before = (conjunct_checksums(some, keys) for some in listed)
        is_changed |= now != before
    readings = known.readings.take(ids)
    others, other, _ = sorted_groups(readings.flatten().to_numpy())
    is_changed[readings.value_parent_indices().to_numpy()[_differ(work, others)[other]]] = True
    return ids[is_changed]


def _differ(work: Work, keys: np.ndarray) -> np.ndarray:
    """Which of the sorted keys the added segments have otherwise than the removed ones."""
    now, before = (
        totals([one.tally for one in some], keys) if some else 0
        for some in (work.added(SEGMENT_TERMS), work.removed(SEGMENT_TERMS))
    )
    return np.count_nonzero(np.subtract(now, before), axis=1) > 0
