"""Learns an open set's tagger from its judgements and the corpus.

The terms' profiles say how likely each term is a member. With those chances as labels of the terms'
occurrences, a classifier learns what mentions look like and where they stand. It sees what profiles don't,
such as whether a phrase is complete, so its own opinions of the terms are the labels of a second training.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from termloom_services.annotation import Text
from termloom_services.arrays.groups import numbered
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.results.tagged import CUTOFF
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.tagging.batches import HomeCorpus, JudgedNames, SourceText, SpanBatch
from termloom_services.sets.tagging.decoding import mentions_among
from termloom_services.sets.tagging.features import COLUMNS
from termloom_services.sets.tagging.fitting import SpanExamples, fit_corrections, fit_spans
from termloom_services.sets.tagging.judged import locate
from termloom_services.sets.tagging.labels import REPETITION, TermLabels, label_terms, sample_sentences
from termloom_services.sets.tagging.scoring import Scorer, correcting_features, encoded_scores, encoded_terms
from termloom_services.sets.tagging.senses import is_homonym, learn_senses, usage_of
from termloom_services.sets.tagging.tagger import OpenSet, SpanWeights, Tagger
from termloom_shared.plain import Json, Progress, no_progress

_NAMES = 0.4  # The analyzer's names help if so many of the members are among them.
_SAMPLED_NEGATIVES = 0.3  # The share of unlikely spans that is trained on,
_ALWAYS_DRAWN = 0.05  # and the label from which all are.
_DROPOUT = 0.25
_HEAVIEST = 3  # The mean weight of a span, which a small sample of a large corpus would far exceed.
_SHARPENING, _LEANING = 1.3, 0.7  # Of labels' log-odds, as each training blurs and lowers them.
_LEAST, _MOST = 0.002, 0.99
_PROFILE_SAY = 0.5  # For a term that the sample lacks.
_ENCODER_SD = 3.0
_SUREST_ODDS = 6  # A judged mention can undo no more.
_ENOUGH_JUDGED = 20  # Of each verdict, for an estimate.
_FAINT = 0.01


def learn_tagger(
    text: Text,
    words: Words,
    terms: TermIndex,
    profiles: Profiles,
    *,
    open_set: Json,
    progress: Progress = no_progress,
) -> Tagger:
    told = OpenSet(**open_set).judged()
    source = SourceText(HomeCorpus(text.tokens, words, terms), text, words, bool(text.tags.covered.any()))
    names = JudgedNames.of(words, vars(told))
    labels = label_terms(text, words, terms, profiles, told)
    kinds = profiles.kinds[labels.settled & (labels.chance > 0)]
    entities = bool(kinds.sum() > _NAMES * len(kinds))
    progress(1, 3)
    sentences, share = sample_sentences(text, terms, labels, names.members)
    batch = SpanBatch(source, sentences, [names.members], entities, _DROPOUT)
    share = share[np.searchsorted(sentences, batch.passage.sentence[batch.spans.start])]
    weights = _fit(batch, share, profiles, names, labels)
    progress(2, 3)
    if mentions := open_set["mentions"]:
        corrections = _corrections(source, names, Scorer(weights, profiles), mentions, entities)
        weights = replace(weights, corrections=corrections)
    estimate = {"precision": None, "recall": None, "judgements": labels.accepted + labels.rejected}
    if min(labels.accepted, labels.rejected) >= _ENOUGH_JUDGED:
        estimate |= _estimate(batch, share, Scorer(weights, profiles).chances(batch, names)[0])
    return Tagger(open_set, estimate, weights, entities)


def _fit(
    batch: SpanBatch, share: np.ndarray, profiles: Profiles, names: JudgedNames, labels: TermLabels
) -> SpanWeights:
    """`share` is each span's chance to be in the sample."""
    term, count = batch.spans.phrase, batch.home.terms.count
    member, rejected = batch.phrases(names.members) >= 0, batch.phrases(names.rejected) >= 0
    name = numbered(batch.keys)[1]
    weight = np.bincount(name, 1 / share)[name] ** -REPETITION / share
    weight *= ~batch.may_be_unindexed | member | rejected
    seen = np.bincount(term + 1, minlength=len(count) + 1)[1:]
    boldness = min(1, (labels.accepted + labels.rejected) / (2 * _ENOUGH_JUDGED))
    usage = usage_of(batch, member)
    homonym = is_homonym(batch, usage)

    def examples(odds: np.ndarray, fixed: np.ndarray) -> SpanExamples:
        chance = np.append(np.where(fixed, labels.chance, expit(_SHARPENING * odds + boldness * _LEANING)), 0)
        target = np.where(member, 1, chance[term] * ~rejected) * ~homonym
        drawn = np.minimum(_SAMPLED_NEGATIVES + target / _ALWAYS_DRAWN + batch.is_entity, 1)
        rows = np.flatnonzero((np.random.default_rng(0).random(len(batch)) < drawn) & (weight > 0))
        heft = (weight / drawn)[rows]
        return SpanExamples(rows, target[rows], heft * min(1, _HEAVIEST * len(rows) / max(heft.sum(), 1)))

    def train(some: SpanExamples) -> tuple[np.ndarray, np.ndarray]:
        vectors = encoded_terms(profiles, term[some.rows]) * np.float32(_ENCODER_SD)
        hashed, encoded = fit_spans(batch.features, some, vectors)
        return hashed, encoded * _ENCODER_SD

    by_profile = logit(labels.chance.clip(_LEAST, _MOST))
    hashed, encoded = train(examples(by_profile, labels.settled | (labels.chance == 0)))
    by_spans = np.bincount(term + 1, batch.features.scores(hashed), len(count) + 1)[1:] / seen.clip(1)
    second = examples(by_spans + encoded_scores(profiles, encoded), labels.settled)
    hashed, encoded = train(second)

    unsampled = batch.home.terms.by_key[: None if (share < 1).any() else 0]
    say = _PROFILE_SAY * (1 - seen / count).clip(0) / (1 + seen / 4)
    share_of_profile, odds_of_profile = (
        one[unsampled].astype(np.float32) for one in (say, by_profile + boldness * _LEANING)
    )
    senses, none = learn_senses(batch, second, member, usage), csr_array((1, COLUMNS), dtype=np.float32)
    of_terms = batch.home.terms.key[unsampled], share_of_profile, odds_of_profile
    return SpanWeights(csr_array(hashed[None]), encoded, *of_terms, boldness, senses, none)


def _corrections(
    source: SourceText, names: JudgedNames, scorer: Scorer, mentions: list[Json], entities: bool
) -> csr_array:
    """What the judged mentions add to the log-odds."""
    judged = locate(source.text, source.words, mentions)
    judged = judged.take(np.argsort(judged.first_place, kind="stable"))
    sentences = np.unique(source.text.tokens.sentence_of(judged.start))
    batch = SpanBatch(source, sentences, [judged, names.members], entities)
    mention = batch.phrases(judged)
    rows = np.flatnonzero(mention >= 0)
    odds = scorer.odds(batch, batch.phrases(names.members) >= 0)[rows].clip(-_SUREST_ODDS, _SUREST_ODDS)
    accepted = np.array([one["accepted"] for one in mentions])[mention[rows]]
    return fit_corrections(correcting_features(batch)[rows], odds, accepted)


def _estimate(batch: SpanBatch, share: np.ndarray, chance: np.ndarray) -> Json:
    """What to expect in the corpus if the confidences hold, as held-out judgements have set them."""
    rows, confidence = mentions_among(batch.spans, chance, _FAINT)
    weight, tagged = 1 / share[rows], confidence >= CUTOFF
    if not (right := float((confidence * weight)[tagged].sum())):
        return {}
    return {
        "precision": round(right / float(weight[tagged].sum()), 2),
        "recall": round(right / float(confidence @ weight), 2),
    }
