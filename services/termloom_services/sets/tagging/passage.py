"""Some sentences as a tagger reads them: word by word, whatever the analyzer's tokens.

Nothing here depends on the other sentences, so a text is tagged alike alone and in a batch.
"""

from enum import IntEnum

import numpy as np
import pyarrow.compute as pc

from termloom_services.analysis.guessing import guess_pos
from termloom_services.analysis.tokens import take_sentences
from termloom_services.annotation import Entity, Pos, Text, has_pos
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import after, before, running_total
from termloom_services.arrays.ranges import row_items
from termloom_services.arrays.strings import among, regex_mask, take_chunked
from termloom_services.corpus.matching import Matches, Occurrences
from termloom_services.corpus.splitting import Gap
from termloom_services.corpus.words import FUNCTION_POS, Words, split_in
from termloom_services.languages.language import get_language
from termloom_services.languages.scripts import UNSPACED
from termloom_services.sets.profiles.traits import everyday


class WordShape(IntEnum):
    """How a word is written."""

    NONE = 0
    SIGN = 1
    NUMBER = 2
    CASELESS = 3
    SMALL = 4
    INITIAL = 5  # This and the following have a capital.
    CAPITALISED = 6
    CAPITALS = 7
    MIXED = 8


class Joint(IntEnum):
    """What parts a word from the one before it."""

    SPACE = 0
    NOTHING = 1
    HYPHEN = 2
    SENTENCE = 3


# The last that fits.
_SHAPES = {
    WordShape.NUMBER: r"\pN",
    WordShape.CASELESS: r"\pL",
    WordShape.SMALL: r"\p{Ll}",
    WordShape.MIXED: r"\p{Lu}",
    WordShape.CAPITALISED: r"^\p{Lu}\P{Lu}+$",
    WordShape.CAPITALS: r"^\p{Lu}{2,}s?$",
    WordShape.INITIAL: r"^\p{Lu}$",
}


class Passage:
    """Arrays have a value for each word of the sentences, which are in order."""

    def __init__(
        self, text: Text, words: Words, corpus: Words, sentences: np.ndarray, entities: bool, has_tags: bool
    ) -> None:
        """Without `entities`, it is as if the analyzer found no names. With them, as if it gave no tags.

        New text then goes through only one of the analyzer's networks.
        """
        tokens, self._texts = text.tokens, take_chunked(text.tokens.sentences, sentences).to_pylist()
        self._split = split = split_in(text.language, self._texts)
        self.language, sizes = text.language, np.diff(split.firsts)
        self.sentence = np.repeat(sentences, sizes)
        self.document = np.repeat(tokens.document_of(sentences), sizes)
        first = words.places_of(tokens.sentence_starts[sentences]) - split.firsts[:-1]
        self.place = np.repeat(first, sizes) + np.arange(len(self.sentence))
        self.word, token = words.stream[self.place], words.token[self.place]
        if words.spellings is not corpus.spellings:
            self.word = words.ids_in(corpus)[self.word]
        self.spellings, self.spelling = pc.utf8_lower(split.spellings), split.spelling

        shapes = np.full(len(split.spellings), WordShape.SIGN, np.uint8)
        for shape, pattern in _SHAPES.items():
            shapes[regex_mask(split.spellings, pattern)] = shape
        self.shape = shapes[self.spelling]
        self.commonness = everyday(text.language, self.spellings)[self.spelling]
        self.opens = split.gap == Gap.BREAK
        if not entities and has_tags:  # Where names don't matter, nor do a heading's capitals.
            usually_small = corpus.lowercase.take(self.word, mode="clip") & (
                self.word < len(corpus.lowercase)
            )
            ordinary = self.opens | usually_small | (self.commonness >= 1)
            self.shape[(self.shape == WordShape.CAPITALISED) & ordinary] = WordShape.SMALL
            self.shape[(self.shape == WordShape.CAPITALS) & usually_small] = WordShape.SMALL
        glued = split.start == before(split.end)
        hyphen = before(split.before_hyphen) & (split.start == before(split.end) + 1)
        self.joint = np.select([self.opens, glued, hyphen], [Joint.SENTENCE, Joint.NOTHING, Joint.HYPHEN])
        self.starts_token = self.opens | (token != before(token))
        # No name begins inside "CO2", nor inside a word of an unspaced script.
        inside = glued & ~self.starts_token & self.fits(f"[{UNSPACED}]") & before(self.fits(f"[{UNSPACED}]"))
        self.may_cut = (split.gap != Gap.BOUND) & ~inside

        self.pos = _guessed_pos(text, sentences, token) if entities else text.tags.pos[token]
        stop = among(self.spellings, get_language(text.language).stop_words)[self.spelling]
        closed = has_pos(self.pos, *FUNCTION_POS) | (self.pos == Pos.UNKNOWN)
        self.function = closed & stop & (self.shape != WordShape.CAPITALS)

        kind = text.entities.kind[token] * entities
        self.recognised = np.repeat(text.entities.covered[sentences] & entities, sizes)
        begins = text.entities.begins[token] & self.starts_token
        # Recognisers take articles, possessives and the commas of lists into a name.
        loose = (self.shape == WordShape.SIGN) & ~self.fits("^[.&/!']$")
        loose |= self.function & (begins | self.opens) & ((self.shape < WordShape.INITIAL) | self.opens)
        possessive = self.fits("^s$") & glued & before(self.fits("^'$"))
        possessive &= after(begins | (kind == Entity.NONE))
        loose |= possessive | after(possessive)
        self.kind = np.where(loose, np.uint8(Entity.NONE), kind)
        self.within_name = (
            (self.kind != Entity.NONE) & (self.kind == before(self.kind)) & ~begins & ~self.opens
        )

    def __len__(self) -> int:
        return len(self.word)

    def fits(self, pattern: str) -> np.ndarray:
        """Which words do, in lower case."""
        return regex_mask(self.spellings, pattern)[self.spelling]

    def keys(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Of ranges of words, as in the corpus's term index."""
        return sequence_keys(self.word, start, end)

    def kind_of(self, spans: Matches) -> np.ndarray:
        """The Entity of the analyzer's name that each span lies in."""
        names = running_total(~self.within_name)
        return self.kind[spans.start] * (names[spans.end] == names[spans.start + 1])

    def written(self, spans: Matches) -> list[str]:
        joined, bounds = (
            "\n".join(self._texts),
            (self._split.start[spans.start], self._split.end[spans.end - 1]),
        )
        return [joined[start:end] for start, end in zip(*bounds, strict=True)]

    def holding(self, found: Occurrences) -> Matches:
        """Those that lie in the sentences, as ranges of words. They must be in the text's order."""
        bounds = [self.place[0], self.place[-1] + 1] if len(self) else [0, 0]
        found = found.take(slice(*np.searchsorted(found.first_place, bounds)))
        start, last = (positions_in(self.place, at) for at in (found.first_place, found.end_place - 1))
        inside = (start >= 0) & (last - start == found.end_place - 1 - found.first_place)
        return Matches(found.phrase, start, last + 1).take(inside)


def _guessed_pos(text: Text, sentences: np.ndarray, token: np.ndarray) -> np.ndarray:
    pos = guess_pos(text.language, take_sentences(text.tokens, sentences))
    return pos[np.searchsorted(row_items(text.tokens.sentence_starts, sentences), token)]
