"""What an analyzer has to do. Plug-ins implement this too."""

from collections.abc import Sequence
from typing import Protocol

from termloom_services.annotation import Layers, Tokens


class Analyzer(Protocol):
    """Cuts one language's text into sentences and tokens, and tags and parses them."""

    language: str

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """Every character but white space belongs to a token, and a line break ends a sentence."""

    def annotate(self, tokens: Tokens) -> Layers:
        """Annotates a batch of sentences, each on its own. A layer that it cannot give is left uncovered."""
