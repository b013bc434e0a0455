"""The pairs of a thesaurus that are most worth judging: the likeliest synonyms that are not sure yet."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from termloom_services.annotation import Text
from termloom_services.corpus.concepts.links import Doubt, engine_words
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import Words
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.thesaurus import Link
from termloom_services.results.word_swaps import swap_of
from termloom_shared.plain import Json
from termloom_shared.spelling import term_key

_PAIRS_AT_ONCE, _CONSIDERED = 500, 5000
_OPEN_DOUBTS = (Doubt.UNLIKELY, Doubt.LOOSE_FIT, Doubt.LOOKALIKE)


def pair_questions(edited: EditedThesaurus, about: np.ndarray | None = None) -> Iterator[Json]:
    """By their chance above all, how many pairs of names the answer settles, and how common they are.

    No answer settles a later question. `about` masks the rows that may be headwords.
    """
    edits, found = edited.edits, edited.thesaurus.suggestions
    is_open = np.isin(found.doubt, _OPEN_DOUBTS)
    # Nobody doubts that NO is nitric oxide, and a yes would harm the search all the same.
    harmful = np.zeros(len(edited.thesaurus.words), bool)
    harmful[found.row[(found.link == Link.LONG_FORM) & ~is_open & ~found.sure]] = True
    is_open &= ~harmful[found.row] & ~harmful[found.target]
    ranked = []
    for pair, uses in islice(likely_pairs(edited, about, is_open), _CONSIDERED):
        words = pair["headword"], pair["term"]
        keys, swap = (term_key(words[0]), term_key(words[1])), swap_of(*words)
        one, other = map(edits.groups.of, keys, words)
        is_settled = edits.between(*keys) or keys[1] in one
        is_settled = is_settled or any(edits.verdict_on(a, b) is False for a in one for b in other)
        if not is_settled and engine_words(words[0]) != engine_words(words[1]):
            settled = len(one) * len(other) + edits.swaps.waiting_on(*words)
            worth = pair["score"] ** 2 * settled * math.log(2 + uses)
            subjects = {frozenset((min(one), min(other))), swap or frozenset(keys)}
            ranked.append((worth, subjects, pair))
    asked: set[frozenset[str]] = set()
    for _, subjects, pair in sorted(ranked, key=lambda one: -one[0]):
        if asked.isdisjoint(subjects):
            asked |= subjects
            yield pair


def likely_pairs(
    edited: EditedThesaurus, about: np.ndarray | None, among: np.ndarray | bool = True
) -> Iterator[tuple[Json, int]]:
    """The generated synonyms, best first, each with the count of its rarer word.

    `among` masks the suggestions. Of a pair's two directions, that from the commoner word comes first.
    """
    tables = edited.thesaurus
    found, count = tables.suggestions, tables.words.count
    headwords = tables.listed if about is None else tables.listed & about
    places = np.flatnonzero((found.link <= Link.LONG_FORM) & among & headwords[found.row])
    places = places[np.lexsort((-count[found.row[places]], -found.score[places].round(2)))]
    for first in range(0, len(places), _PAIRS_AT_ONCE):
        some = found.take(places[first : first + _PAIRS_AT_ONCE])
        terms = (tables.words.term.take(rows).to_pylist() for rows in (some.row, some.target))
        uses = np.minimum(count[some.row], count[some.target]).tolist()
        columns = zip(*terms, some.score, some.link, some.doubt, uses, strict=True)
        for headword, term, score, link, doubt, rarer in columns:
            pair = {"headword": headword, "term": term, "score": round(float(score), 3)}
            yield pair | Link(link).fields() | {"why": Doubt(doubt).detail}, rarer


def with_examples(questions: list[Json], text: Text, words: Words) -> list[Json]:
    """A sentence with each of a pair's words. It is the same one if there is any with both."""
    found = find(words, [question[side] for question in questions for side in ("headword", "term")])
    found = found.take(np.argsort(found.phrase, kind="stable"))
    sentences = text.tokens.sentence_of(found.start)
    bounds = np.searchsorted(found.phrase, np.arange(2 * len(questions) + 1))
    chosen = []
    for first, second, end in zip(bounds[::2], bounds[1::2], bounds[2::2], strict=False):
        _, *places = np.intersect1d(sentences[first:second], sentences[second:end], return_indices=True)
        starts = zip((first, second), (second, end), places, strict=True)
        chosen += [start + (own[0] if len(own) else 0) for start, stop, own in starts if start < stop]
    shown = found.take(np.array(chosen, np.int64))
    examples: list[list[Json]] = [[] for _ in questions]
    for phrase, example in zip(shown.phrase, describe_occurrences(text, words, shown), strict=True):
        examples[phrase // 2].append(example)
    return [question | {"examples": own} for question, own in zip(questions, examples, strict=True)]
