"""Why ICE proposed a term: the contexts that it shares with the members, whatever the vectors."""

import numpy as np

from termloom_services.annotation import Pos
from termloom_services.corpus.contexts import Contexts
from termloom_services.corpus.words import FUNCTION_POS
from termloom_services.sets.query import Round
from termloom_shared.plain import Json

_WINDOWS = ((-1,), (1,), (-1, -2), (1, 2))  # Steps from a term, outwards.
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
    text, result = asked.text, [set[Context]() for _ in ids]
    spans = Contexts(text, text.tokens.form.take, asked.terms.occurrences(ids, most=_OCCURRENCES))
    for window in _WINDOWS:
        token, inside = np.stack([spans.beside(step) for step in window], axis=2)
        empty = np.isin(text.tags.pos[token], (*FUNCTION_POS, Pos.PUNCT, Pos.NUM))
        kept = inside.all(axis=1) & ~empty[:, -1] & empty[:, :-1].all(axis=1)
        for term, forms in zip(spans.phrase[kept].tolist(), spans.word(token[kept]).tolist(), strict=True):
            result[term].add((tuple(forms[::-1]), ()) if window[0] < 0 else ((), tuple(forms)))
    return result
