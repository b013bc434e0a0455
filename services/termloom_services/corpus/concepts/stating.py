"""Weighs all that a text says about each pair of terms. docs/taxonomy-methods.md explains the weights."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from termloom_services.annotation import Entity
from termloom_services.corpus.concepts.claims import find_claims
from termloom_services.corpus.concepts.defining import define
from termloom_services.corpus.concepts.definitions import Definitions
from termloom_services.corpus.concepts.evidence import HypernymEvidence, gather_evidence
from termloom_services.corpus.concepts.hypernyms import Hypernyms
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_shared.plain import Progress, no_progress

_LEAST_CHANCE = 0.1


def find_hypernyms(
    corpus: SegmentedCorpus, definitions: Definitions, *, progress: Progress = no_progress
) -> Hypernyms:
    sample = corpus.sample()
    if not len(sample.terms):
        none = np.zeros(0, np.int32)
        return Hypernyms(none, none, none, np.zeros(0, np.float32))
    wording = Wording(sample.text, sample.words, sample.terms)
    progress(1, 2)
    # Most of the corpus's best definitions lie outside a sample.
    found = weigh_statements(wording, definitions if sample.is_whole else define(wording)[0])
    return replace(found, narrower=sample.ids[found.narrower], broader=sample.ids[found.broader])


def weigh_statements(wording: Wording, definitions: Definitions) -> Hypernyms:
    evidence = gather_evidence(wording, find_claims(wording, definitions))
    chance = expit(_odds(wording, evidence)).astype(np.float32)
    narrow, supported = evidence.narrower, (evidence.count > 0) | (evidence.siblings + evidence.echoed > 1)
    kept = np.flatnonzero(supported & (chance >= _LEAST_CHANCE))
    kept = kept[np.lexsort((-chance[kept], narrow[kept]))]
    return Hypernyms(narrow[kept], evidence.broader[kept], evidence.count[kept], chance[kept])


def _odds(wording: Wording, evidence: HypernymEvidence) -> np.ndarray:
    narrow, broad, siblings = evidence.narrower, evidence.broader, evidence.siblings
    belief = evidence.stated * (evidence.stated > _LEAST_CHANCE)
    members = np.bincount(broad, belief)[broad]
    is_head = evidence.of_head == np.arange(len(broad))

    def share(values: np.ndarray, prior: float) -> np.ndarray:
        """Among the term's kinds. "Heavy metal" is no rival of "metal"."""
        return values / (np.bincount(narrow, values * is_head)[narrow] + values * ~is_head + prior)

    # Each sign runs from 0 to 1, and all weigh the same.
    signs_for = (
        share(evidence.vote, 0.1) * siblings / (siblings + 1),
        evidence.echoed * ((belief > 0) | (siblings > 1)),
        share(belief, 0.5),
        _like_the_others(wording, narrow, broad, belief),
        np.sqrt(np.bincount(broad, evidence.vote * belief)[broad] / (members + 1)),
        members / (members + 5),
    )
    # A common word turns up in some pattern by chance.
    uses = wording.count[narrow] * ~wording.is_name[narrow] / evidence.count.clip(1)
    signs = sum(signs_for) - _relational(wording)[broad] - uses / (uses + 100)
    # What speaks for "blocker" speaks for "calcium channel blocker" too.
    signs = np.maximum(signs, (signs + signs[evidence.of_head]) / 2)
    stated = (evidence.stated * (1 - evidence.reversed)).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return logit(stated) + signs - 1  # So a lone statement, which earns about one point, keeps its chance.


def _relational(wording: Wording) -> np.ndarray:
    """By term: how often it is someone's or of something, as a son or a capital is, and no class."""
    phrases, language = wording.phrases, wording.language
    owners = language.articles - language.definite_articles - language.indefinite_articles
    owned = wording.goes_on(np.arange(len(phrases))) | wording.cues.among(
        {*owners, "'s", "’s"}, phrases.start - 1
    )
    return wording.share_of(owned)


def _like_the_others(
    wording: Wording, narrow: np.ndarray, broad: np.ndarray, belief: np.ndarray
) -> np.ndarray:
    """The share of the broader term's other members that are of the same type of entity, or of none too."""
    group = broad.astype(np.int64) * len(Entity) + wording.terms.kind[narrow]
    same, every = (np.bincount(key, belief)[key] - belief for key in (group, broad))
    return (same + 0.5) / (every + 1)
