"""A statement is a place where a text says that one thing is a kind of another."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from termloom_services.corpus.concepts.wording import Wording


class Pattern(IntEnum):
    """Hearst's patterns and their kin."""

    SUCH_AS = 0  # metals such as tin
    INCLUDING = auto()  # metals, including tin
    ENUMERATION = auto()  # metals (tin, lead and zinc)
    AND_OTHER = auto()  # tin and other metals
    DEFINITION = auto()  # The genus in the term's definition.
    IS_A = auto()  # Tin is a metal.
    IS_THE = auto()  # Tin is the metal that …
    APPOSITION = auto()  # tin, a metal,
    TITLE = auto()  # the poet Homer
    LABEL = auto()  # the work_mem parameter
    KIND_FIRST = auto()  # the metal tin
    KIND_LAST = auto()  # the oak tree
    KIND_OF = auto()  # the city of Rome


@dataclass(frozen=True)
class Statements:
    """Some of one pattern."""

    pattern: Pattern
    narrower: np.ndarray  # A term.
    start: np.ndarray  # The tokens of the broader phrase.
    core_end: np.ndarray
    end: np.ndarray
    doubts: np.ndarray  # How many signs there are that the pattern has caught the wrong phrase.


def stated(
    wording: Wording, pattern: Pattern, term: np.ndarray, phrase: np.ndarray, *doubts: np.ndarray
) -> Statements:
    """That each term is a kind of its phrase, where there are both."""
    kept = (term >= 0) & (phrase >= 0)
    bounds = (column[phrase[kept]] for column in (wording.start, wording.core_end, wording.end))
    start, core_end, end = bounds
    return Statements(pattern, term[kept], start, core_end, end, sum(doubts, np.zeros(len(term)))[kept])
