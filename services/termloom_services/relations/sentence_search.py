"""Finds sentences by their words, with no need for a parse."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import regex

from termloom_services.annotation import Text
from termloom_services.arrays.groups import join, pair_keys, ranks
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.postings import Directory, Postings
from termloom_services.corpus.matching import count_matches, find
from termloom_services.corpus.segment_views import SEGMENTS, Segments
from termloom_services.corpus.vocabulary import settle_lemmas
from termloom_services.corpus.words import WORDS, Words
from termloom_services.languages.language import get_language
from termloom_services.languages.stems import stems
from termloom_services.parts import TEXT, Part
from termloom_services.relations.candidates.steps import SentenceNumbers
from termloom_services.relations.segment_search import SegmentSearch
from termloom_services.relations.verbs import lemmas_of
from termloom_shared.plain import Progress

_TOKENS_A_BATCH = 5_000_000  # A larger corpus is searched for some pairs at a time.


@dataclass(frozen=True)
class StemIndex(Postings):
    """The keys are hashes of stems."""

    sentence: np.ndarray


def is_followed(phrase: str, followed: list[str], language: str) -> bool:
    return not set(followed).isdisjoint(stems(_phrase_words(phrase), language))


def _phrase_words(phrase: str) -> list[str]:
    return [word for word in regex.findall(r"\p{L}+", phrase) if word not in ("X", "Y")]


class SentenceSearch:
    """Finds a corpus's sentences by the stems or the pairs of terms in them."""

    def __init__(self, search: SegmentSearch) -> None:
        self._model, self._text, self._words = search.model, search.model.get(TEXT), search.model.get(WORDS)
        segments = search.segments
        parts = [stems_part(name) for name in segments.names]
        self._stems = Directory(search.each(parts))
        self._sentence = self._stems.column("sentence", np.array(segments.first_sentences))

    def verb_stems(self, verbs: list[str]) -> set[str]:
        """With those of verbs that take a separable particle, as "kaufen" does in "aufkaufen"."""
        lemmas = [lemma for verb in verbs for lemma in lemmas_of(self._text, self._words, verb.split()[0])]
        particles = get_language(self._text.language).separable_prefixes
        bare = [lemma.removeprefix(particle) for lemma in lemmas for particle in particles]
        return set(stems([*lemmas, *bare], self._text.language))

    def key_stems(self, phrases: Iterable[str], most: int) -> dict[str, str]:
        """The stem of each phrase's rarest word, unless even that occurs more than `most` times."""
        found, words_of = {}, {phrase: _phrase_words(phrase) for phrase in phrases}
        distinct = list({word for words in words_of.values() for word in words})
        counts = dict(zip(distinct, count_matches(self._words, distinct), strict=True))
        for phrase, words in words_of.items():
            if usable := [(counts[word], word) for word in words if 0 < counts[word] <= most]:
                lemma = lemmas_of(self._text, self._words, min(usable)[1])[-1]
                [found[phrase]] = stems([lemma], self._text.language)
        return found

    def sentences(self, wanted: set[str]) -> np.ndarray:
        return np.unique(self._stems.runs(string_keys(wanted)).of(self._sentence))

    def together(self, pairs: list[list[str]], most: int) -> np.ndarray:
        """For each pair, the sentences in which its two terms stand closest."""
        if not pairs:
            return np.zeros(0, np.int32)
        part = together_part(pairs, most)
        self._model.build(part)  # Stored, as the job starts over after each search.
        return self._model.get(part).numbers


def stems_part(segment: str | None) -> Part[StemIndex]:
    return Part(
        "stems", StemIndex, f"{__name__}:index_stems", (SEGMENTS,), {"segment": segment}, piece=segment
    )


def together_part(pairs: list[list[str]], most: int) -> Part[SentenceNumbers]:
    settings = {"pairs": pairs, "most": most}
    return Part("sentences", SentenceNumbers, f"{__name__}:find_together", (TEXT, WORDS), settings)


def index_stems(segments: Segments, *, segment: str | None, progress: Progress) -> StemIndex:
    text, words = segments.open(segment)
    lemmas = settle_lemmas(text, words.vocabulary)
    keys, stem = np.unique(
        string_keys(stems(lemmas.spellings.to_pylist(), text.language)), return_inverse=True
    )
    sentence = text.tokens.per_token(np.arange(len(text.repeated)))
    # By spelling as well: a word's lemma may change when its sentence is parsed.
    by_lemma, by_form = stem[lemmas.of_token], stem[lemmas.of_form][text.tokens.form]
    uses = np.union1d(pair_keys(by_lemma, sentence), pair_keys(by_form, sentence)[by_form != by_lemma])
    return StemIndex(*Postings.bounds(keys[uses >> 32]), uses.astype(np.int32))


def find_together(
    text: Text, words: Words, *, pairs: list[list[str]], most: int, progress: Progress
) -> SentenceNumbers:
    batches, found = min(1 + len(text.tokens.form) // _TOKENS_A_BATCH, len(pairs)), []
    for batch in range(batches):
        progress(batch, batches)
        heads, tails = (find(words, [pair[side] for pair in pairs[batch::batches]]) for side in (0, 1))
        head_keys, tail_keys = (pair_keys(m.phrase, text.tokens.sentence_of(m.start)) for m in (heads, tails))
        head, tail = join(head_keys, tail_keys)
        keys = head_keys[head][
            np.lexsort((np.abs(heads.start[head] - tails.start[tail]), heads.phrase[head]))
        ]
        found.append(keys[ranks(keys >> 32) < most].astype(np.int32))
    return SentenceNumbers(np.unique(np.concatenate(found)))
