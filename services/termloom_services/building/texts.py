"""The steps that make each segment's text: its usual tags, and which sentences repeat an earlier one."""

from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from termloom_services.analysis.assembly import AnnotatedShard, assemble, join_shards
from termloom_services.analysis.tokens import sentence_keys
from termloom_services.analysis.usual_tags import count_readings
from termloom_services.annotation import Layers, Text, Tokens
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.strings import strings
from termloom_services.arrays.tallies import Partition, Tally, totals
from termloom_services.building.drafts import Made, Work
from termloom_services.corpus.abbreviations import distinct_pairs, locate_abbreviations
from termloom_services.corpus.concepts.linking.clues import CLUES, find_clues
from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.segments import CENSUS_TOTALS, SEGMENT_TEXT, Census
from termloom_services.corpus.terms.roles import count_capitals
from termloom_services.corpus.word_tallies import SpeltWords, WordTallies, tally_words
from termloom_services.pieces import Life, Piece, Pieces


@dataclass(frozen=True)
class SegmentSentences:
    """See `sentence_keys`."""

    keys: np.ndarray  # In the text's order.
    counted: Tally  # 1 if this segment has the copy that counts.


CENSUS = Piece("census", Census, per_segment=True, life=Life.INCREMENTS)
SENTENCES = Piece("sentences", SegmentSentences, per_segment=True, life=Life.INCREMENTS)
SPELT_WORDS = Piece("spelt words", SpeltWords, per_segment=True, life=Life.BUILD)
WORD_TALLIES = Piece("word tallies", WordTallies, per_segment=True, life=Life.BUILD)
# Both are labelled with the first `segment` that has the sentence; -1 for one that is kept.
_SEEN = Piece("seen sentences", Tally, per_segment=True, life=Life.BUILD)
_SHARED = Piece("shared sentences", Tally, life=Life.BUILD)


def take_census(work: Work, segment: Partition) -> Made:
    text = join_shards(work.now.catalog.language, _shards(work.now, segment.number))
    located = locate_abbreviations(text)
    defined = distinct_pairs(located)
    short, long = (strings([pair[side] for pair in defined]) for side in (0, 1))
    abbreviations = Tally.of(string_keys(map("\n".join, defined)), short=short, long=long)
    keys = sentence_keys(text.tokens)[~text.repeated]
    return {
        CENSUS: Census(count_readings(text.tokens, text.tags), count_capitals(text.tokens), abbreviations),
        CLUES: find_clues(text, located),
        _SEEN: Tally.of(keys, segment=np.full(len(keys), segment.number, np.int32)),
    }


def sum_census(work: Work, partition: Partition) -> Made:
    sums = (
        work.updated(CENSUS_TOTALS, CENSUS, attrgetter(name), partition) for name in Census.__annotations__
    )
    return {CENSUS_TOTALS: Census(*sums), _SHARED: _shared_sentences(work, partition)}


def tag_segment(work: Work, segment: Partition) -> Made:
    text = _assembled(work.now, _shards(work.now, segment.number))
    keys, shared = sentence_keys(text.tokens), Tally.joined(work.now.all(_SHARED))
    first = np.append(shared.numbers("segment"), segment.number)[positions_in(shared.keys, keys)]
    text = replace(text, repeated=text.repeated | (first != segment.number))
    spelt, tallies = tally_words(text, progress=work.progress)
    sentences = SegmentSentences(keys, Tally.of(keys, [~text.repeated]))
    return {SEGMENT_TEXT: text, SENTENCES: sentences, SPELT_WORDS: spelt, WORD_TALLIES: tallies}


def tag_again(pieces: Pieces, segment: int, shards: list[AnnotatedShard]) -> Text:
    """A segment's text, with the layers that its shards have gained."""
    return replace(_assembled(pieces, shards), repeated=pieces.one(SEGMENT_TEXT, segment).repeated)


def _assembled(pieces: Pieces, shards: list[AnnotatedShard]) -> Text:
    readings = [one.readings for one in pieces.all(CENSUS_TOTALS)]  # A small corpus keeps none.
    return assemble(pieces.catalog.language, shards, readings)


def _shards(pieces: Pieces, number: int) -> list[AnnotatedShard]:
    return [
        AnnotatedShard(
            pieces.open(DocumentTable, [shard["documents"]])[0].table,
            pieces.open(Tokens, [shard["tokens"]])[0],
            pieces.open(Layers, shard["layers"]),
        )
        for shard in pieces.catalog.segments[number]["shards"]
    ]


def _shared_sentences(work: Work, partition: Partition) -> Tally:
    if not work.draft.added:
        return Tally.of(np.zeros(0, np.uint64), segment=np.zeros(0, np.int32))
    seen, kept = Tally.sum(work.added(_SEEN), partition), [one.counted for one in work.kept(SENTENCES)]
    is_old = totals(kept, seen.keys)[:, 0] > 0 if kept else np.zeros(len(seen), bool)
    shared = is_old | (seen.counts[:, 0] > 1)
    return Tally.of(
        seen.keys[shared], segment=np.where(is_old, np.int32(-1), seen.numbers("segment"))[shared]
    )
