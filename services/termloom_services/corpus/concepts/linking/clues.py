"""The places in one segment that may define a short form. Whether they do is for the whole corpus to say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Text
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.keys import key_of, string_keys
from termloom_services.arrays.records import take_rows
from termloom_services.arrays.strings import strings
from termloom_services.arrays.tallies import Tally
from termloom_services.corpus.abbreviations import Abbreviations, singular
from termloom_services.corpus.concepts.linking.brackets import SpeltOut, definitions
from termloom_services.corpus.concepts.linking.glosses import glosses
from termloom_services.pieces import Life, Piece
from termloom_shared.spelling import fold


@dataclass(frozen=True)
class Clues:
    """By family, and then in the text's order. See `SpeltOut`."""

    family: np.ndarray  # uint64: see `family_of`.
    identity: np.ndarray  # uint64: it stays the same when the document moves to another segment.
    is_gloss: np.ndarray
    short: pa.Array
    long: pa.Array
    document: np.ndarray
    fits: np.ndarray

    def tally(self) -> Tally:
        return Tally.of(self.identity, family=self.family)


CLUES = Piece("link clues", Clues, per_segment=True, life=Life.INCREMENTS)


def family_of(short: str) -> int:
    """ADR, ADRs and A.D.R. have the same."""
    return int(key_of(re.sub(r"[. -]", "", fold(singular(short)))))


def find_clues(text: Text, located: Abbreviations) -> Clues:
    defined = list(definitions(text, located))
    found, ids = [*defined, *glosses(text.tokens, defined)], text.documents["id"].to_pylist()
    clues = Clues(
        np.array([family_of(one.short) for one in found], np.uint64),
        string_keys(f"{one.short}\n{one.long}\n{one.fits}\n{ids[one.document]}" for one in found),
        np.arange(len(found)) >= len(defined),
        strings([one.short for one in found]),
        strings([one.long for one in found]),
        np.array([one.document for one in found], np.int32),
        np.array([one.fits for one in found], bool),
    )
    return take_rows(clues, np.argsort(clues.family, kind="stable"))


def gathered(
    segments: Sequence[Clues], first_documents: Sequence[int], families: np.ndarray
) -> tuple[list[SpeltOut], list[SpeltOut]]:
    """The definitions and the glosses of some sorted families, with the corpus's numbers of documents."""
    found: tuple[list[SpeltOut], list[SpeltOut]] = [], []
    for clues, first in zip(segments, first_documents, strict=False):
        some = take_rows(clues, np.flatnonzero(positions_in(families, clues.family) >= 0))
        columns = (one.tolist() for one in (some.short, some.long, some.document + first, some.fits))
        for is_gloss, one in zip(some.is_gloss.tolist(), map(SpeltOut, *columns), strict=True):
            found[is_gloss].append(one)
    return found
