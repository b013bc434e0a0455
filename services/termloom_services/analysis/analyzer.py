"""What an analyzer has to do. Plug-ins implement this too."""

from collections.abc import Sequence
from enum import Flag, auto
from typing import Protocol

from termloom_services.annotation import Layers, Tokens


class Wanted(Flag):
    """The annotation that a caller will read."""

    POS = auto()
    LEMMAS = auto()
    ENTITIES = auto()
    PARSES = auto()
    ALL = POS | LEMMAS | ENTITIES | PARSES


class Analyzer(Protocol):
    """Cuts one language's text into sentences and tokens, and tags and parses them."""

    language: str

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """Every character but white space belongs to a token, and a line break ends a sentence."""

    def annotate(self, tokens: Tokens, wanted: Wanted = Wanted.ALL) -> Layers:
        """Annotates a batch of sentences, each on its own. A layer that it cannot give is left uncovered.

        So may one that is not `wanted`, and lemmas may then be the spellings. The parameter is optional.
        """
