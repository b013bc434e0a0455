"""The syntactic contexts of tokens."""

import numpy as np

from termloom_services.annotation import Dep, Text

_WITHOUT_MEANING = [Dep.NONE, Dep.ROOT, Dep.PUNCT, Dep.CASE, Dep.CC, Dep.DEP]
_PREPOSITIONAL = [Dep.NMOD, Dep.OBL]


def dependency_contexts(text: Text, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(token, context) for both ends of each arc in the sentences that are parsed and not repeated.

    `word` is an id for each token, or -1 if it makes no context. A context is an opaque code for the word
    at the other end, the direction and the label. A preposition is part of its noun's label, and the
    subject and agent of a passive count as object and subject.
    """
    token, _, context = dependency_arcs(text, word)
    return token, context


def dependency_arcs(text: Text, word: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `dependency_contexts`, with the token at the other end in the middle."""
    dep, head = text.parses.dep, text.parses.head
    counted = text.tokens.per_token(text.parses.covered & ~text.repeated) & (head != 0)
    child = np.flatnonzero(counted & ~np.isin(dep, _WITHOUT_MEANING))
    parent = child + head[child]

    case = np.flatnonzero(counted & (dep == Dep.CASE) & (word >= 0))
    prepositions, preposition = np.unique(word[case], return_inverse=True)
    active = np.arange(len(Dep), dtype=np.int32)
    active[[Dep.NSUBJ_PASS, Dep.OBL_AGENT]] = Dep.OBJ, Dep.NSUBJ
    labels = active[dep]
    marked = np.isin(dep[case + head[case]], _PREPOSITIONAL)
    labels[(case + head[case])[marked]] = len(Dep) + preposition[marked]

    label = 2 * labels[child].astype(np.int64)
    upward = np.where(dep[child] == Dep.CONJ, label, label + 1)
    token, other = np.concatenate([parent, child]), np.concatenate([child, parent])
    context = word[other].astype(np.int64) * 2 * (len(Dep) + len(prepositions)) + np.concatenate(
        [label, upward]
    )
    kept = word[other] >= 0
    return token[kept], other[kept], context[kept]
