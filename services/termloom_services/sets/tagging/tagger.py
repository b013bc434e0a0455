"""An open set's tagger: what it is learnt from, and what is stored of it."""

from dataclasses import asdict, dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from termloom_services.corpus.segment_views import SEGMENTS, Segments
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Part
from termloom_services.results.tagged import Tagged
from termloom_services.sets.profiles.blocks import WORD_VECTORS
from termloom_services.sets.profiles.store import PROFILES
from termloom_shared.plain import Json


@dataclass(frozen=True)
class OpenSet:
    """All that people have said about a class."""

    members: list[Json]  # Each {term, aliases}. A mention's `phrase` is a position here.
    rejected: list[str] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)  # As in Query.
    rivals: list[list[str]] = field(default_factory=list)  # The members of each set that it competes with.
    mentions: list[Json] = field(default_factory=list)  # Each {document, start, end, text, accepted}.
    # Aliases that nobody has judged. They are found, but not learnt from: most are short forms, which look
    # alike in every class.
    gained: list[str] = field(default_factory=list)

    def judged(self) -> "OpenSet":
        gained = set(self.gained)
        members = [
            one | {"aliases": [name for name in one["aliases"] if name not in gained]} for one in self.members
        ]
        return replace(self, members=members, gained=[])


@dataclass(frozen=True)
class Senses:
    """How a class's members are used, which tells them from their homonyms."""

    usage: list[bool]  # See `usage_of`.
    weights: csr_array  # One row, for a span's context alone.
    allowances: csr_array  # One row: what to add for some members.
    of_members: float  # What their contexts score on average.
    of_homonyms: float


@dataclass(frozen=True)
class SpanWeights:
    """What makes up a span's log-odds."""

    hashed: csr_array  # One row, with a weight for each column of `features`.
    encoded: np.ndarray  # A weight for each dimension of the corpus's encoder, if it has one.
    # A value for each term, if only a sample of the corpus was learnt from: its key, by which they are
    # sorted, the say of its profile, and what that says.
    term_keys: np.ndarray
    term_share: np.ndarray
    term_odds: np.ndarray
    boldness: float  # From 0 to 1, with the number of judgements: how far it leans towards tagging.
    senses: Senses
    corrections: csr_array  # One row, learnt from the judged mentions.


@dataclass(frozen=True)
class Tagger:
    """Finds the mentions of one class in any text."""

    open_set: Json
    estimate: Json  # {precision, recall, judgements}; the first two are None while there are too few.
    weights: SpanWeights
    reads_entities: bool  # It needs the analyzer's names in place of its tags. None needs parses.


_CORPUS = TEXT, WORDS, TERMS, PROFILES


def tagger_part(open_set: OpenSet, segments: Segments | None = None) -> Part[Tagger]:
    """Given a model's `segments`, it lasts until the next full training, as the ids of words do."""
    trained = segments and segments.pieces.catalog.pieces.get(WORD_VECTORS.name)
    builder, settings = f"{__package__}.learning:learn_tagger", {"open_set": asdict(open_set)}
    return Part("tagger", Tagger, builder, _CORPUS, settings, 3, piece=trained[0] if trained else None)


def tagged_part(tagger: Part[Tagger], segment: str | None = None) -> Part[Tagged]:
    """The tagger's mentions in a segment of its own corpus."""
    builder, needs = f"{__package__}.applying:tag_segment", (tagger, SEGMENTS, *_CORPUS)
    return Part("tagged", Tagged, builder, needs, {"segment": segment}, piece=segment)
