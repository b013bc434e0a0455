"""Whether an everyday word is meant as the class means it: "lead" the metal, and not the verb.

A rare word is the same thing wherever it stands, so nothing here concerns it.
"""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import numbered
from termloom_services.languages.language import get_language
from termloom_services.sets.tagging.batches import SpanBatch
from termloom_services.sets.tagging.features import columns_for
from termloom_services.sets.tagging.fitting import SpanExamples, fit_spans
from termloom_services.sets.tagging.passage import WordShape
from termloom_services.sets.tagging.tagger import Senses

HOMONYM = 5.0  # What it takes from the log-odds.

_EVERYDAY = 1  # Ten times in a million words of general text; see `everyday`.
_VERBAL, _SMALL = 0.6, 0.2  # The share of its members from which a class counts as used so.
_TOLERANCE, _SLOPE = 1.0, 1.5  # How far a context may score below the usual, and what more then costs.
_OWN_KIND = -2


def usage_of(batch: SpanBatch, member: np.ndarray) -> list[bool]:
    """Whether the members are verbs, and whether they are written in small letters."""
    if not member.any():
        return [True, True]
    name = numbered(batch.keys[member])[1]
    return (np.average(_usage(batch)[member], 0, 1 / np.bincount(name)[name]) > [_VERBAL, _SMALL]).tolist()


def is_everyday(batch: SpanBatch) -> np.ndarray:
    return (batch.passage.commonness[batch.spans.start] >= _EVERYDAY) & (
        batch.spans.end - batch.spans.start == 1
    )


def is_homonym(batch: SpanBatch, usage: list[bool]) -> np.ndarray:
    """Everyday words that are used as the members are not: "lead" as a verb, or "turkey" for "Turkey"."""
    return is_everyday(batch) & (_usage(batch) & ~np.array(usage)).any(axis=1)


def learn_senses(batch: SpanBatch, examples: SpanExamples, member: np.ndarray, usage: list[bool]) -> Senses:
    """A classifier that sees a span's place and not its words."""
    features, homonym = batch.features.only_context(), is_homonym(batch, usage)
    weights, _ = fit_spans(features, examples, np.zeros((len(examples.rows), 0), np.float32))
    context = features.scores(weights)
    usual, unusual = (
        float(context[some].mean()) if some.any() else 0.0 for some in (member & ~homonym, homonym)
    )
    # A member that is never used like the others, as "police" among names, is held to its own best use.
    own = np.flatnonzero(member & is_everyday(batch) & ~_usage(batch)[:, 0])
    columns, word = np.unique(columns_for(_OWN_KIND, batch.keys[own]), return_inverse=True)
    best = np.full(len(columns), -np.inf)
    np.maximum.at(best, word, context[own])
    allowances = csr_array(
        ((usual - best).clip(0), columns, [0, len(columns)]), (1, len(weights)), np.float32
    )
    return Senses(usage, csr_array(weights[None]), allowances, usual, unusual)


def doubts(senses: Senses, batch: SpanBatch, rows: np.ndarray) -> np.ndarray:
    """The log-odds that these members lose in their places. A fitting context overrules a wrong tag."""
    if not len(rows):
        return np.zeros(0)
    context = batch.features.take(rows).only_context().scores(senses.weights.toarray()[0])
    context += senses.allowances.toarray()[0, columns_for(_OWN_KIND, batch.keys[rows])]
    homonym = is_homonym(batch, senses.usage)[rows] & (2 * context <= senses.of_members + senses.of_homonyms)
    return _SLOPE * np.maximum(senses.of_members - _TOLERANCE - context, 0) + HOMONYM * homonym


def _usage(batch: SpanBatch) -> np.ndarray:
    passage, last = batch.passage, batch.spans.end - 1
    verbal = has_pos(passage.pos, Pos.VERB, Pos.AUX, Pos.ADV)
    if endings := get_language(passage.language).active_participles:  # "Bleeding" is often taken for a verb.
        verbal &= ~passage.fits(f"({'|'.join(endings)})$")
    return np.column_stack([verbal[last], passage.shape[last] == WordShape.SMALL])
