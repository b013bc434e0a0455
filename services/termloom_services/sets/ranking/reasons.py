"""Why a term was proposed: what it shares with the set's members, among the features that the fit favours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import pair_keys, ranks
from termloom_services.arrays.keys import mix
from termloom_services.corpus.contexts import WINDOWS, columns_of
from termloom_services.corpus.examples import CONSIDERED
from termloom_services.corpus.vocabulary import LETTERS
from termloom_services.sets.profiles.features import TOPIC_STEPS, Spans
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.query import Round
from termloom_services.sets.ranking.regression import RidgeFit, TrainingSet
from termloom_services.vectors.sparse import used_columns
from termloom_shared.plain import Json

_MOST_REASONS = 4
_MOST_MEMBERS = 3

# Batches of (feature, the occurrence that shows it, the first and the last token to quote).
_Clues = Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Explainer:
    """Gives the `reasons` of proposed terms."""

    asked: Round
    profiles: Profiles
    members: TrainingSet
    names: list[str]  # Of the members.
    fitted: RidgeFit

    def __call__(self, ids: np.ndarray) -> list[list[Json]]:
        text, terms = self.asked.text, self.asked.terms
        sample = terms.occurrences(ids, most=CONSIDERED)
        spans = Spans(text, self.asked.words.vocabulary, sample, terms.term.take(ids))
        reasons = [list(self._ties(term)) for term in ids]
        for kind, view, most, clues in (
            ("context", "neighbours", 3, _context_clues(spans)),
            ("word", "words", 1, _word_clues(spans)),
            ("topic", "topics", 2, _topic_clues(spans)),
        ):
            hashes, occurrence, first, last = map(np.concatenate, zip(*clues, strict=True))
            phrase = spans.phrase[occurrence]
            for clue, holders in self._best(view, hashes, phrase, most):
                if len(given := reasons[phrase[clue]]) < _MOST_REASONS:
                    context = _quote(
                        spans, first[clue], last[clue], occurrence[clue] if kind == "context" else None
                    )
                    given.append(self._reason(kind, context, holders))
        return [given or self._likeness(term) for given, term in zip(reasons, ids, strict=True)]

    def _ties(self, term: int) -> Iterator[Json]:
        for kind, ties, context in (
            ("abbreviation", self.profiles.long_forms, "{} (_)"),
            ("list", self.profiles.conjuncts, "{}, _"),
        ):
            tied = ties.indices[ties.indptr[term] : ties.indptr[term + 1]]
            if len(holders := np.flatnonzero((self.members.ids[:, None] == tied).any(axis=1))):
                yield self._reason(kind, context.format(self.names[holders[0]]), holders)

    def _best(
        self, view: str, hashes: np.ndarray, phrase: np.ndarray, most: int
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Each phrase's most telling clues, with the members that share them."""
        columns, rows = used_columns(self.members.rows.sparse[:, slice(*self.profiles.views[view])])
        columns, holders = columns + self.profiles.views[view][0], rows.tocsc()
        place = columns_of(hashes, self.profiles.columns.features[columns])
        clue = np.flatnonzero(place >= 0)
        place, worth = place[clue], self.fitted.weights(columns) * self.profiles.columns.idf[columns] ** 2
        pairs = pair_keys(phrase[clue], place)
        _, sample, times = np.unique(pairs, return_index=True, return_counts=True)
        clue, place = clue[sample], place[sample]
        order = np.lexsort((-np.log1p(times) * worth[place], phrase[clue]))
        rank = ranks(phrase[clue])
        for best in order[(rank < most) & (worth[place[order]] > 0)]:
            yield clue[best], holders.indices[holders.indptr[place[best]] : holders.indptr[place[best] + 1]]

    def _likeness(self, term: int) -> list[Json]:
        closest = np.argsort(-self.members.rows.dense @ self.profiles.dense[term])[:_MOST_MEMBERS]
        return [self._reason("likeness", "similar in form and use", closest)]

    def _reason(self, kind: str, context: str, holders: np.ndarray) -> Json:
        named = [self.names[member] for member in holders[:_MOST_MEMBERS]]
        return {"kind": kind, "context": context, "members": named, "shared_by": len(holders)}


def _context_clues(spans: Spans) -> _Clues:
    text = spans.text
    for window, hashes in zip(WINDOWS, spans.windows(), strict=True):
        if -1 in window or 1 in window:
            (first, opens), (last, closes) = spans.beside(window[0]), spans.beside(window[-1])
            shape = (
                spans.vocabulary.shape[text.tokens.form[first]]
                | spans.vocabulary.shape[text.tokens.form[last]]
            )
            readable = opens & closes & (shape & LETTERS > 0)
            shown = np.flatnonzero(readable)
            yield (
                hashes[shown],
                shown,
                np.minimum(first, spans.start)[shown],
                np.maximum(last, spans.end - 1)[shown],
            )


def _word_clues(spans: Spans) -> _Clues:
    for token in (spans.start, spans.end - 1):
        yield _single_words(spans, token, spans.end - spans.start > 1)


def _topic_clues(spans: Spans) -> _Clues:
    for step in TOPIC_STEPS:
        yield _single_words(spans, *spans.beside(step))


def _single_words(
    spans: Spans, token: np.ndarray, usable: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    shown = np.flatnonzero(usable & spans.vocabulary.topical[spans.text.tokens.form[token]])
    return mix(0, spans.word(token[shown])), shown, token[shown], token[shown]


def _quote(spans: Spans, first: int, last: int, blank: int | None) -> str:
    """The text from one token to another, with an underscore for the occurrence `blank`."""
    tokens = spans.text.tokens
    if blank is None:
        return tokens.forms[tokens.form[first]].as_py()
    sentence = spans.sentence[blank]
    origin, written = tokens.start[tokens.sentence_starts[sentence]], tokens.sentences[sentence].as_py()
    left = written[tokens.start[first] - origin : tokens.start[spans.start[blank]] - origin]
    right = written[tokens.end[spans.end[blank] - 1] - origin : tokens.end[last] - origin]
    return " ".join(f"{left}_{right}".split())
