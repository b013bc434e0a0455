"""Why a term was proposed: what it shares with the set's members, among the features that the fit favours."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from termloom_services.expansion import features
from termloom_services.expansion.features import WINDOWS, Spans
from termloom_services.expansion.profiles import Profiles
from termloom_services.expansion.query import Round
from termloom_services.expansion.regression import Fit
from termloom_services.expansion.views import columns_of
from termloom_services.lookup.ranges import thinned
from termloom_shared.plain import Json

_MOST_REASONS = 4
_MOST_MEMBERS = 3
_OCCURRENCES = 60


def reasons(
    asked: Round, profiles: Profiles, members: csr_array, fitted: Fit, ids: np.ndarray
) -> list[list[Json]]:
    """`members` has a sparse row for each accepted phrase."""
    found = asked.terms.occurrences(ids).take(thinned(asked.terms.count[ids], _OCCURRENCES))
    spans = Spans(asked.text, profiles.vocabulary, found, asked.terms.term.take(ids))
    result = [_listed_with(asked, profiles, term) for term in ids]
    for kind, view, most, clues in (
        ("context", "neighbours", 3, _context_clues(spans)),
        ("word", "words", 1, _word_clues(spans)),
        ("topic", "topics", 2, _topic_clues(spans)),
    ):
        phrase, hashes, first, last, gap = map(np.concatenate, zip(*clues, strict=True))
        column = columns_of(hashes, profiles.known(view))
        clue = np.flatnonzero(column >= 0)
        column = column + profiles.sparse_views[view][0]
        clue = clue[fitted.sparse[column[clue]] > 0]
        columns, place = np.unique(column[clue], return_inverse=True)
        holders = members[:, columns].tocsc()
        pairs, sample, counts = np.unique(
            phrase[clue].astype(np.int64) << 32 | place, return_index=True, return_counts=True
        )
        clue, place = clue[sample], place[sample]
        worth = np.log1p(counts) * fitted.sparse[column[clue]] * profiles.rarities[column[clue]] ** 2
        worth *= np.diff(holders.indptr)[place] > 0
        order = np.lexsort((-worth, phrase[clue]))
        rank = np.arange(len(order)) - np.searchsorted(phrase[clue], phrase[clue])
        for best in order[(rank < most) & (worth[order] > 0)]:
            one = clue[best]
            if len(result[phrase[one]]) < _MOST_REASONS:
                sharing = holders.indices[holders.indptr[place[best]] : holders.indptr[place[best] + 1]]
                result[phrase[one]].append(
                    _reason(asked, kind, _wording(spans, first[one], last[one], gap[one]), sharing)
                )
    return result


Clues = Iterator[
    tuple[np.ndarray, ...]
]  # Phrase, feature, its first and last token, and the span between or -1.


def _context_clues(spans: Spans) -> Clues:
    for window, (phrase, hashes) in zip(WINDOWS, features.neighbours(spans), strict=True):
        (first, opens), (last, closes) = spans.beside(window[0]), spans.beside(window[-1])
        if window in ((-2,), (2,)):
            continue
        shape = spans.vocabulary.topical
        span = np.flatnonzero(opens & closes)
        first, last = np.minimum(first, spans.start), np.maximum(last, spans.end - 1)
        yield phrase[span], hashes[span], first[span], last[span], span


def _word_clues(spans: Spans) -> Clues:
    for token in (spans.first.start, spans.first.end - 1):
        yield _single_words(spans, spans.first.phrase, token, True)


def _topic_clues(spans: Spans) -> Clues:
    for step in features.TOPIC_STEPS:
        yield _single_words(spans, spans.phrase, *spans.beside(step))


def _single_words(
    spans: Spans, phrase: np.ndarray, token: np.ndarray, usable: np.ndarray | bool
) -> tuple[np.ndarray, ...]:
    usable = usable & spans.vocabulary.topical[spans.text.tokens.form[token]]
    token = token[usable]
    return phrase[usable], features.feature(0, spans.word(token)), token, token, np.full(len(token), -1)


def _wording(spans: Spans, first: int, last: int, span: int) -> str:
    tokens = spans.text.tokens
    words = [tokens.forms[form].as_py() for form in tokens.form[first : last + 1]]
    if span >= 0:
        words[spans.start[span] - first : spans.end[span] - first] = ["_"]
    return " ".join(words)


def _listed_with(asked: Round, profiles: Profiles, term: int) -> list[Json]:
    row = profiles.sparse.indices[profiles.sparse.indptr[term] : profiles.sparse.indptr[term + 1]]
    mates = row[row >= profiles.sparse_views["mates"][0]] - profiles.sparse_views["mates"][0]
    members = np.flatnonzero(np.isin(asked.accepted.ids, mates))
    if not len(members):
        return []
    return [_reason(asked, "list", f"{asked.accepted.phrases[members[0]]}, _", members)]


def _reason(asked: Round, kind: str, context: str, members: np.ndarray) -> Json:
    named = [asked.accepted.phrases[member] for member in members[:_MOST_MEMBERS]]
    return {"kind": kind, "context": context, "members": named, "shared_by": len(members)}
