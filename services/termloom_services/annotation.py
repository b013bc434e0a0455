"""The columnar annotation that every analyzer writes and every later stage reads.

Tokens cover all sentences. The other layers have a value for each token too, and a mask, `covered`,
of the sentences for which an analyzer really computed it.
"""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
import pyarrow as pa

DOCUMENT_COLUMNS = pa.schema(
    {
        "id": pa.large_string(),
        "text": pa.large_string(),
        "meta": pa.large_string(),
        "conllu": pa.large_string(),
    }
)

_STRETCH = 2000  # Tokens.


class Pos(IntEnum):
    """Universal parts of speech."""

    UNKNOWN = 0
    ADJ = auto()
    ADP = auto()
    ADV = auto()
    AUX = auto()
    CCONJ = auto()
    DET = auto()
    INTJ = auto()
    NOUN = auto()
    NUM = auto()
    PART = auto()
    PRON = auto()
    PROPN = auto()
    PUNCT = auto()
    SCONJ = auto()
    SYM = auto()
    VERB = auto()
    X = auto()


class Dep(IntEnum):
    """A subset of Universal Dependencies, with its tree shape whatever the analyzer's own.

    Content words are heads: a preposition is the CASE of its noun, auxiliaries and copulas hang on the
    main predicate, and all conjuncts hang on the first.
    """

    NONE = 0
    ROOT = auto()
    NSUBJ = auto()
    NSUBJ_PASS = auto()
    OBJ = auto()
    IOBJ = auto()
    OBL = auto()
    OBL_AGENT = auto()
    NMOD = auto()
    NMOD_POSS = auto()
    AMOD = auto()
    NUMMOD = auto()
    COMPOUND = auto()
    FLAT = auto()
    APPOS = auto()
    CONJ = auto()
    CC = auto()
    CASE = auto()
    DET = auto()
    ACL = auto()
    ACL_RELCL = auto()
    ADVCL = auto()
    ADVMOD = auto()
    CCOMP = auto()
    XCOMP = auto()
    AUX = auto()
    AUX_PASS = auto()
    COP = auto()
    MARK = auto()
    NEG = auto()
    PRT = auto()
    PUNCT = auto()
    DEP = auto()


class Entity(IntEnum):
    """The types of named entity, to which every analyzer's own are mapped."""

    NONE = 0
    PERSON = auto()
    ORGANIZATION = auto()
    LOCATION = auto()
    GROUP = auto()  # Nationalities, religions, languages.
    PRODUCT = auto()  # Also works and laws.
    EVENT = auto()
    DATE = auto()  # Also times.
    QUANTITY = auto()  # Also money, percentages and bare numbers.
    MISC = auto()


@dataclass(frozen=True)
class Tokens:
    """The tokens, sentences and documents of a text. All other layers are aligned to it."""

    forms: pa.Array  # Distinct spellings, in NFC.
    form: np.ndarray  # int32 a token: index into `forms`.
    start: np.ndarray  # int32 a token: characters from the start of its document's text.
    end: np.ndarray
    sentences: pa.Array  # Each sentence's text, from its first token's start to its last token's end.
    sentence_starts: np.ndarray  # int64: each sentence's first token, then the number of tokens.
    document_starts: np.ndarray  # int64: each document's first sentence, then the number of sentences.
    opens_block: np.ndarray  # bool a sentence: it starts a heading, paragraph or list item.

    def sentence_of(self, tokens: np.ndarray) -> np.ndarray:
        if np.size(tokens) > len(self.form) // 16:  # Then a table is quicker than searching.
            return self.per_token(np.arange(len(self.opens_block), dtype=np.int32))[tokens].astype(np.int64)
        return np.searchsorted(self.sentence_starts, tokens, side="right") - 1

    def document_of(self, sentences: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.document_starts, sentences, side="right") - 1

    def stretch_of(self, tokens: np.ndarray) -> np.ndarray:
        """A number that rises with each document, and within a long one every few pages."""
        return self.document_of(self.sentence_of(tokens)) + tokens // _STRETCH

    def per_token(self, per_sentence: np.ndarray) -> np.ndarray:
        return np.repeat(per_sentence, np.diff(self.sentence_starts))


@dataclass(frozen=True)
class Tags:
    """Lemmas and parts of speech. In a `Text`, a token outside `covered` has its spelling's usual ones."""

    covered: np.ndarray
    lemmas: pa.Array
    lemma: np.ndarray  # int32 a token: index into `lemmas`.
    pos: np.ndarray  # uint8 a token: Pos.


@dataclass(frozen=True)
class Entities:
    """The named entities that an analyzer found."""

    covered: np.ndarray
    kind: np.ndarray  # uint8 a token: Entity.
    begins: np.ndarray  # bool a token: it is the first of its entity.


@dataclass(frozen=True)
class Parses:
    """The dependency trees."""

    covered: np.ndarray
    head: np.ndarray  # int16 a token: its head's position less its own; 0 for roots and unparsed tokens.
    dep: np.ndarray  # uint8 a token: Dep.


@dataclass(frozen=True)
class Layers:
    """What one run of an analyzer adds to a shard's tokens."""

    tags: Tags
    entities: Entities
    parses: Parses


@dataclass(frozen=True)
class Text:
    """A whole corpus, or any batch of documents, with its annotation."""

    language: str
    documents: pa.Table  # id, and meta as JSON.
    tokens: Tokens
    tags: Tags
    entities: Entities
    parses: Parses
    repeated: np.ndarray  # bool a sentence: an earlier one is the same, so statistics skip it.


def has_pos(pos: np.ndarray, *wanted: Pos) -> np.ndarray:
    return np.isin(np.arange(len(Pos)), wanted)[pos]
