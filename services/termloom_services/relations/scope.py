"""Chooses the sentences in which to look for a relation, and has them parsed.

That is every sentence that can hold both arguments. In a large corpus, though, "any two terms" is every
sentence, so there the search follows words: the seeds, the pairs that they find, and those pairs' wordings.
"""

from dataclasses import dataclass, replace

import numpy as np
import regex

from termloom_services.annotation import Text
from termloom_services.lookup.matching import find
from termloom_services.lookup.words import WORDS, Words
from termloom_services.parts import TEXT, Model, Part
from termloom_services.relations.arrays import join
from termloom_services.relations.candidates import Candidates, candidates_part, sentences_with
from termloom_services.relations.definition import Definition
from termloom_services.relations.languages import language_data
from termloom_services.relations.start import Start, find_start
from termloom_services.relations.stems import stems
from termloom_services.relations.verbs import lemmas_of

SEARCHED_WHOLE = 20_000  # Sentences.
_BACKGROUND = 1_000  # Sentences drawn at random, to show what the relation is not.
_FOLLOWED_PAIRS, _SENTENCES_A_PAIR = 1_000, 3
_FOLLOWED_PATTERNS, _SENTENCES_A_PATTERN = 10, 2_000
_SENTENCES_A_SEED, _SENTENCES_AN_ACCEPTED_PATTERN = 500, 10_000


@dataclass(frozen=True)
class Scope:
    model: Model  # With the sentences annotated.
    part: Part[Candidates]
    start: Start
    followed: list[str] | None  # The stems whose sentences were all searched; None if every sentence was.


def index_relation(model: Model, definition: Definition, accepted_phrases: list[str]) -> Scope:
    text, words = model.get(TEXT), model.get(WORDS)
    head, tail = definition.head, definition.tail
    first_words = [verb.split()[0] for verb in definition.seed_verbs if not text.parses.covered.any()]
    lemmas = (lemma for word in first_words for lemma in lemmas_of(text, words, word))
    verbs = sorted(set(stems(lemmas, text.language)))
    possible = sentences_with(text, words, head, tail)
    by_verbs = bool(definition.seed_verbs) and not definition.seed_pairs and not definition.seed_patterns
    by_words = (head.any_term and tail.any_term) or (
        by_verbs and all(one.any_term or one.types for one in (head, tail))
    )
    if (
        len(possible) <= SEARCHED_WHOLE
        or not by_words
        or not (definition.seed_verbs or definition.seed_pairs)
    ):
        model, part = model.annotated(possible), candidates_part(head, tail, verbs)
        return Scope(model, part, find_start(text, words, model.get(part), definition), None)

    lexicon = _Lexicon(text, words)
    accepted = {stem for stem in map(lexicon.key_stem, set(accepted_phrases)) if stem}
    followed = lexicon.verb_stems(definition.seed_verbs)
    followed |= {
        stem for stem in accepted if len(lexicon.sentences({stem})) <= _SENTENCES_AN_ACCEPTED_PATTERN
    }
    background = possible[np.linspace(0, len(possible) - 1, _BACKGROUND).astype(int)]
    terms = [[term, term] for pair in definition.seed_pairs for term in pair]
    wanted = np.concatenate(
        [background, lexicon.together(definition.seed_pairs, _SENTENCES_A_SEED), lexicon.together(terms, 20)]
    )

    def search(sentences: np.ndarray) -> tuple[Scope, Candidates]:
        sentences = np.intersect1d(np.append(sentences, lexicon.sentences(followed)), possible)
        annotated, part = model.annotated(sentences), candidates_part(head, tail, verbs, sentences)
        found = annotated.get(part)
        return Scope(annotated, part, find_start(text, words, found, definition), sorted(followed)), found

    scope, found = search(wanted)
    mentions = found.mentions
    rows = np.flatnonzero(scope.start.stated(found))
    rows = rows[np.unique(mentions.pair[rows], return_index=True)[1]][:_FOLLOWED_PAIRS]
    if len(rows):
        names = (
            mentions.members.take(side.member[rows]).to_pylist() for side in (mentions.head, mentions.tail)
        )
        pairs = [list(pair) for pair in zip(*names, strict=True)]
        wanted = np.append(wanted, lexicon.together(pairs, _SENTENCES_A_PAIR))
        scope, found = search(wanted)

    # A paraphrase that only those pairs' sentences show looks better than it is, until all of its own are in.
    mentions = found.mentions
    phrase_of = dict(zip(mentions.pattern_ids.tolist(), mentions.phrases.to_pylist(), strict=True))
    proposed = {
        key: lexicon.key_stem(phrase_of[key]) for key in scope.start.paraphrases[:_FOLLOWED_PATTERNS].tolist()
    }
    patterns, counts = np.unique(mentions.pattern[scope.start.pair_rows], return_counts=True)
    seeded = mentions.phrases.take(
        patterns[np.argsort(-counts, kind="stable")[:_FOLLOWED_PATTERNS]]
    ).to_pylist()
    extra = {stem for stem in (*proposed.values(), *map(lexicon.key_stem, seeded)) if stem} - followed
    if extra := {stem for stem in extra if len(lexicon.sentences({stem})) <= _SENTENCES_A_PATTERN}:
        followed |= extra
        scope, _ = search(wanted)
    sound = [key for key in scope.start.paraphrases.tolist() if proposed.get(key) in followed]
    return replace(scope, start=replace(scope.start, paraphrases=np.array(sound, np.uint64)))


def is_followed(phrase: str, followed: list[str], language: str) -> bool:
    return not set(followed).isdisjoint(stems(phrase_words(phrase), language))


def phrase_words(phrase: str) -> list[str]:
    return [word for word in regex.findall(r"\p{L}+", phrase) if word not in ("X", "Y")]


class _Lexicon:
    """Finds sentences by their words, with no need for a parse."""

    def __init__(self, text: Text, words: Words) -> None:
        self._text, self._words = text, words
        # By spelling as well: a word's lemma may change when its sentence is parsed.
        self._layers = [
            (np.array(stems(table.to_pylist(), text.language), object), column)
            for table, column in ((text.tags.lemmas, text.tags.lemma), (text.tokens.forms, text.tokens.form))
        ]

    def verb_stems(self, verbs: list[str]) -> set[str]:
        """With those of verbs that take a separable particle, as "kaufen" does in "aufkaufen"."""
        lemmas = [lemma for verb in verbs for lemma in lemmas_of(self._text, self._words, verb.split()[0])]
        particles = language_data(self._text.language).particles
        bare = [lemma.removeprefix(particle) for lemma in lemmas for particle in particles]
        return set(stems([*lemmas, *bare], self._text.language))

    def key_stem(self, phrase: str) -> str | None:
        """The stem of a pattern's rarest word."""
        candidates = phrase_words(phrase)
        counts = np.bincount(find(self._text, self._words, candidates).phrase, minlength=len(candidates))
        if not counts.any():
            return None
        rarest = candidates[int(np.where(counts > 0, counts, np.inf).argmin())]
        return stems(lemmas_of(self._text, self._words, rarest)[-1:], self._text.language)[0]

    def sentences(self, wanted: set[str]) -> np.ndarray:
        masks = (
            np.fromiter((stem in wanted for stem in table), bool)[column] for table, column in self._layers
        )
        return np.unique(self._text.tokens.sentence_of(np.flatnonzero(np.logical_or(*masks))))

    def together(self, pairs: list[list[str]], most: int) -> np.ndarray:
        """For each pair, the sentences in which its two terms stand closest."""
        heads, tails = (find(self._text, self._words, [pair[side] for pair in pairs]) for side in (0, 1))
        head_keys, tail_keys = (
            m.phrase.astype(np.int64) << 32 | self._text.tokens.sentence_of(m.start) for m in (heads, tails)
        )
        head, tail = join(head_keys, tail_keys)
        keys = head_keys[head][
            np.lexsort((np.abs(heads.start[head] - tails.start[tail]), heads.phrase[head]))
        ]
        nth = np.arange(len(keys)) - np.searchsorted(keys >> 32, keys >> 32)
        return keys[nth < most].astype(np.int32)
