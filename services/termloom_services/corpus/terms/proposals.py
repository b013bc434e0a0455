"""Spans of tokens that may be terms, each with the reason to think so."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

LONGEST = 14  # Tokens.


class Evidence(IntEnum):
    """Why a span may be a term."""

    PHRASE = 0  # A whole noun phrase, less its determiners and quantifiers.
    CORE = 1  # A noun phrase less some of its modifiers.
    PIECE = 2  # Any other part of one.
    LINKED = 3  # Noun phrases joined by a preposition or a possessive.
    NAME = 4  # Capitalised words.
    ENTITY = 5  # The analyzer's named entity.
    TITLE = 6  # A few words between quotation or title marks.


# How far one occurrence with each evidence goes to make a term, and to show that it is complete.
SUPPORT, WHOLE = np.array(
    [
        {
            Evidence.CORE: (1, 0.5),
            Evidence.PIECE: (0.5, 0.1),
            Evidence.LINKED: (0.5, 0.5),
            Evidence.NAME: (4, 1),
        }.get(evidence, (1, 1))
        for evidence in Evidence
    ],
    np.float32,
).T


@dataclass(frozen=True)
class Proposals:
    """Spans with one kind of evidence, each with the chance that it holds."""

    evidence: Evidence
    start: np.ndarray
    end: np.ndarray
    belief: np.ndarray

    def take(self, which: np.ndarray) -> "Proposals":
        return Proposals(self.evidence, self.start[which], self.end[which], self.belief[which])


def propose(
    evidence: Evidence, start: np.ndarray, end: np.ndarray, belief: np.ndarray | float = 1.0
) -> Proposals:
    beliefs = np.broadcast_to(np.asarray(belief, np.float32), start.shape)
    kept = (end > start) & (end - start <= LONGEST) & (beliefs >= 0.05)
    return Proposals(evidence, start[kept].astype(np.int32), end[kept].astype(np.int32), beliefs[kept])
