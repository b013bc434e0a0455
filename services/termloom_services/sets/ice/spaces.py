"""The kinds of term vectors, each a part that is built when it is first asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.parts import Part
from termloom_services.sets.ice.quantified import QUANTIFIED_TERMS
from termloom_services.vectors.store import Vectors
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

QUANTIFIERS = "-quantifiers"
_DENSE = ("summed", "units", "word2vecf")
SPACES = tuple(kind + suffix for suffix in ("", QUANTIFIERS) for kind in ("sparse", *_DENSE))

_BUILDERS = "termloom_services.sets.ice.building"
_TRAINING_SETTINGS = ("dimensions", "epochs", "window", "seed")

Matrix = Any  # Dense, or CSR.


@dataclass(frozen=True)
class Bags:
    """Terms as bags of words. A word is a token's spelling, whatever its case and inflection."""

    word: np.ndarray  # int32 a form: its word, or -1 for punctuation and for what the sample lacks.
    spellings: pa.Array  # A word's commonest form.
    counts: np.ndarray  # A word's occurrences.
    words: Matrix  # CSR of ones, a row a term.
    adjectives: Matrix  # Those of its words that are adjectives.


@dataclass(frozen=True)
class Space:
    """Vectors for terms and for their words, in one space."""

    terms: Matrix  # Rows of length 1, or zeros for a term without a vector.
    words: Matrix  # Likewise.
    lengths: np.ndarray  # A term's length on the scale of its words' sum; 0 without a vector.


def index_of(name: str) -> Part[TermIndex]:
    return QUANTIFIED_TERMS if name in SPACES and name.endswith(QUANTIFIERS) else TERMS


def bags_part(name: str) -> Part[Bags]:
    return Part("bags of words", Bags, f"{_BUILDERS}:bag_words", (CORPUS, index_of(name)))


def space_part(name: str, settings: Json, uploaded: str | None = None) -> Part[Space]:
    """`uploaded` is the recipe of a user's vectors."""
    needs = (index_of(name), bags_part(name))
    if uploaded:
        given = Part("vectors", Vectors, stored_as=uploaded)
        return Part("term vectors", Space, f"{_BUILDERS}:pretrained", (*needs, given))
    if name not in SPACES:
        raise InvalidInput(
            "unknown_vectors",
            f"There are no vectors {name!r}. Upload them, or choose from {', '.join(SPACES)}.",
        )
    kind = name.removesuffix(QUANTIFIERS)
    chosen = {key: settings[key] for key in _TRAINING_SETTINGS if key in settings and kind in _DENSE}
    return Part(f"{name} vectors", Space, f"{_BUILDERS}:{kind}", (CORPUS, *needs), chosen, version=2)


def exported_part(name: str, settings: Json | None = None) -> Part[Vectors]:
    """The terms' vectors, followed by those of the other words."""
    space = space_part(name, settings or {})
    if name.removesuffix(QUANTIFIERS) not in _DENSE:
        raise InvalidInput(
            "unknown_vectors", f"A vector file cannot hold {name}. Choose from {', '.join(_DENSE)}."
        )
    return Part("keyed vectors", Vectors, f"{_BUILDERS}:keyed", (index_of(name), bags_part(name), space))
