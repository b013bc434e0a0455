"""Counts the evidence that a text gives for each possible term."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import running_total
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.tallies import Tally, sorted_groups
from termloom_services.corpus.scanning import MOST_WORDS, heads_of
from termloom_services.corpus.terms.names import capitalised, entities, numbered, slashed, titles
from termloom_services.corpus.terms.occurrences import TokenMarks
from termloom_services.corpus.terms.phrases import noun_phrases
from termloom_services.corpus.terms.proposals import LONGEST, WHOLE, Evidence, Proposals, propose
from termloom_services.corpus.terms.roles import Roles, assign_roles
from termloom_services.corpus.words import WordStream


def propose_terms(
    text: Text, words: WordStream, capitals: Sequence[Tally] = (), *, quantifiers: bool = False
) -> tuple[Tally, TokenMarks]:
    """For each key and Evidence, the sum of its proposals' beliefs; with the labels `head` and `length`.

    For `capitals`, see `assign_roles`.
    """
    roles = assign_roles(text, capitals)
    proposals = _with_closed_brackets(
        text, (_in_whole_words(words, some) for some in _proposals(text, roles, quantifiers))
    )
    whole = np.zeros(len(roles.word), np.uint16)
    for some in proposals:
        sure = some.belief * WHOLE[some.evidence] > 0.5
        whole[some.start[sure]] |= (1 << (some.end - some.start)[sure]).astype(np.uint16)
    return _tally(words, proposals), TokenMarks(whole, roles.function | ~roles.word, roles.untagged)


def _tally(words: WordStream, proposals: list[Proposals]) -> Tally:
    first_word = offsets_of(np.bincount(words.token, minlength=len(words.continues)), np.int32)
    start, end, belief = (
        np.concatenate([getattr(some, name) for some in proposals]) for name in ("start", "end", "belief")
    )
    kind = np.repeat([some.evidence for some in proposals], [len(some.start) for some in proposals])
    start, end = first_word[start], first_word[end]
    kept = (end > start) & (end - start <= MOST_WORDS)
    keys, number, first = sorted_groups(sequence_keys(words.stream, start[kept], end[kept]))
    evidence = np.zeros((len(keys), len(Evidence)), np.float32)
    np.add.at(evidence.ravel(), number * len(Evidence) + kind[kept], belief[kept])
    start, end = start[kept][first], end[kept][first]
    labels = {"head": heads_of(words, start, end), "length": (end - start).astype(np.uint8)}
    return Tally(keys, evidence, pa.table(labels))


def _proposals(text: Text, roles: Roles, quantifiers: bool) -> Iterator[Proposals]:
    for some in chain(noun_phrases(text, roles, quantifiers=quantifiers), capitalised(text, roles)):
        yield some
        if some.evidence in (Evidence.PHRASE, Evidence.NAME):
            yield from numbered(text, roles, some)
    yield entities(text, roles)
    yield titles(text, roles)
    yield slashed(text, roles)


def _in_whole_words(words: WordStream, proposals: Proposals) -> Proposals:
    """An analyzer may cut where the matcher does not, as in "C|#" or the "de|le" of "du"."""
    start, end = proposals.start.copy(), proposals.end.copy()
    for bound, step in ((start, -1), (end, 1)):
        active = np.flatnonzero(words.continues.take(bound, mode="wrap"))
        while len(active := active[end[active] - start[active] <= LONGEST]):
            bound[active] += step
            active = active[words.continues.take(bound[active], mode="wrap")]
    return propose(proposals.evidence, start, end, proposals.belief)


def _with_closed_brackets(text: Text, proposals: Iterable[Proposals]) -> list[Proposals]:
    """Tokenizers leave pieces such as "Ca(2" and "DOX)-induced"."""
    opened, closed = (
        pc.count_substring_regex(text.tokens.forms, marks).to_numpy() for marks in (r"[(\[]", r"[)\]]")
    )
    depth = running_total((opened - closed).astype(np.int16)[text.tokens.form])
    return [some.take(depth[some.start] == depth[some.end]) for some in proposals]
