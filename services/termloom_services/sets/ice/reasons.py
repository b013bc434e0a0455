"""Why ICE proposed a term: the contexts that it shares with the members, whatever the vectors."""

import numpy as np

from termloom_services.annotation import Pos
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.words import FUNCTION_POS
from termloom_services.sets.query import Round
from termloom_shared.plain import Json

_WINDOWS = ((1, 0), (0, 1), (2, 0), (0, 2))  # Tokens before and after.
_OCCURRENCES, _MEMBERS = 30, 100
_MOST_REASONS = _NAMED_MEMBERS = 3

Context = tuple[tuple[int, ...], tuple[int, ...]]


def shared_contexts(asked: Round, ids: np.ndarray) -> list[list[Json]]:
    members = np.flatnonzero(asked.accepted.ids >= 0)[:_MEMBERS]
    holders: dict[Context, list[str]] = {}
    for member, contexts in zip(members, _contexts(asked, asked.accepted.ids[members]), strict=True):
        for context in contexts:
            holders.setdefault(context, []).append(asked.accepted.phrases[member])

    def reason(context: Context) -> Json:
        before, after = (asked.text.tokens.forms.take(np.array(side, int)).to_pylist() for side in context)
        named = holders[context][:_NAMED_MEMBERS]
        shown = " ".join([*before, "_", *after])
        return {"kind": "context", "context": shown, "members": named, "shared_by": len(holders[context])}

    shared = (
        sorted(contexts & holders.keys(), key=lambda one: (-len(holders[one]), one))
        for contexts in _contexts(asked, ids)
    )
    return [list(map(reason, contexts[:_MOST_REASONS])) for contexts in shared]


def _contexts(asked: Round, ids: np.ndarray) -> list[set[Context]]:
    """For each term, the shortest windows beside it that reach a word with content."""
    tokens, result = asked.text.tokens, [set[Context]() for _ in ids]
    found = asked.terms.occurrences(ids, most=_OCCURRENCES)
    for before, after in _WINDOWS:
        kept = _reaching_content(asked, found, before, after)
        left = tokens.form[kept.start[:, None] + np.arange(-before, 0)].tolist()
        right = tokens.form[kept.end[:, None] + np.arange(after)].tolist()
        for term, one, other in zip(kept.phrase.tolist(), left, right, strict=True):
            result[term].add((tuple(one), tuple(other)))
    return result


def _reaching_content(asked: Round, found: Matches, before: int, after: int) -> Matches:
    starts, sentence = asked.text.tokens.sentence_starts, asked.text.tokens.sentence_of(found.start)
    found = found.take(
        (found.start - before >= starts[sentence]) & (found.end + after <= starts[sentence + 1])
    )
    outward = (
        found.start[:, None] - 1 - np.arange(before) if before else found.end[:, None] + np.arange(after)
    )
    empty = np.isin(asked.text.tags.pos[outward], (*FUNCTION_POS, Pos.PUNCT, Pos.NUM))
    return found.take(~empty[:, -1] & empty[:, :-1].all(axis=1))
