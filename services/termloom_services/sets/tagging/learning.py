"""Learns an open set's tagger from its judgements and the corpus.

The terms' profiles say how likely each term is a member. With those chances as labels of the terms'
occurrences, a classifier learns what mentions look like and where they stand. It sees what profiles don't,
such as whether a phrase is complete, so it corrects the chances and is trained once more.
"""

from dataclasses import replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from termloom_services.annotation import Text
from termloom_services.arrays.groups import numbered
from termloom_services.corpus.abbreviations import locate_abbreviations
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.results.members import phrases_of
from termloom_services.results.tagged import CUTOFF
from termloom_services.sets.expand import round_of
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.query import Query, in_turn
from termloom_services.sets.ranking.membership import estimate_membership
from termloom_services.sets.ranking.training_set import learn
from termloom_services.sets.tagging.batches import HomeCorpus, JudgedNames, SpanBatch
from termloom_services.sets.tagging.decoding import mentions_among
from termloom_services.sets.tagging.features import COLUMNS
from termloom_services.sets.tagging.fitting import fit_corrections, fit_spans
from termloom_services.sets.tagging.judged import locate
from termloom_services.sets.tagging.scoring import Scorer, correcting_features, encoded_terms
from termloom_services.sets.tagging.tagger import OpenSet, SpanWeights, Tagger
from termloom_shared.plain import Json, Progress, no_progress

_SAMPLED_TOKENS = 400_000
_LEAST_WEIGHED, _MOST_WEIGHED = 8_000, 60_000  # Terms.
_SAMPLED_NEGATIVES = 0.15
_REPETITION = 0.75  # A name with n occurrences counts as n ** (1 - this).
_SHARPENING, _LEANING = 1.5, 0.7
_SPANS_SAY = 0.7  # In a term's corrected chance.
_UNSAMPLED_SAY = 0.5
_LEAST, _MOST = 0.002, 0.99
_ENCODER_SD = 3.0
_NAMES = 0.4  # The analyzer's names help if so many of the members are among them.
_ENOUGH_JUDGED = 20  # Of each verdict, for an estimate.


def learn_tagger(
    text: Text,
    words: Words,
    terms: TermIndex,
    profiles: Profiles,
    *,
    open_set: Json,
    progress: Progress = no_progress,
) -> Tagger:
    home, names, told = (
        HomeCorpus(text.tokens, words, terms),
        JudgedNames.of(words, open_set),
        OpenSet(**open_set),
    )
    chance, settled, judgements = _term_chances(text, words, terms, profiles, told)
    entities = bool(profiles.kinds[chance[:-1] == 1].sum() > _NAMES * np.count_nonzero(chance == 1))
    progress(1, 4)
    sentences, share = _sample(text, terms, chance, names)
    batch = SpanBatch(home, text, words, sentences, [names.members], entities)
    weights = _fit(batch, profiles, names, chance, settled, share[batch.passage.sentence[batch.spans.start]])
    progress(3, 4)
    weights = replace(
        weights, corrections=_corrections(home, text, names, Scorer(weights, profiles), told, entities)
    )
    estimate = {"precision": None, "recall": None, "judgements": sum(judgements)}
    if min(judgements) >= _ENOUGH_JUDGED:
        estimate |= _estimate(text, batch, names, Scorer(weights, profiles), share)
    return Tagger(open_set, estimate, weights, entities)


def _term_chances(
    text: Text, words: Words, terms: TermIndex, profiles: Profiles, told: OpenSet
) -> tuple[np.ndarray, np.ndarray, tuple[int, int]]:
    """Each term's, and whether it is settled; both end with a value for what is no term.

    Last, how many accepted and rejected terms the text holds.
    """
    query = Query(phrases_of(told.members), told.rejected, rivals=in_turn(told.rivals), weights=told.weights)
    asked, chance = round_of(query, text, words, terms), np.zeros(len(terms) + 1)
    settled = np.append(~asked.eligible, False)
    settled[terms.ids(words, list(chain(*told.rivals)))] = True
    if len(asked.accepted):
        size = np.clip(len(terms) // 5, _LEAST_WEIGHED, _MOST_WEIGHED)
        likely = estimate_membership(profiles, asked, learn(profiles, asked), size)
        chance[likely.ids] = likely.chance
    chance[settled] = 0
    chance[asked.accepted.ids] = 1
    chance[-1], settled[-1] = 0, False
    return chance, settled, (len(asked.accepted), len(asked.rejected))


def _sample(
    text: Text, terms: TermIndex, chance: np.ndarray, names: JudgedNames
) -> tuple[np.ndarray, np.ndarray]:
    """The sentences to learn from, and each sentence's chance to be among them.

    Of a large corpus, half are drawn for their likely terms, and half at random.
    """
    tokens = text.tokens
    lengths = np.diff(tokens.sentence_starts) * ~text.repeated
    if lengths.sum() <= _SAMPLED_TOKENS:
        return np.flatnonzero(lengths), np.ones(len(lengths))
    likely = np.flatnonzero(chance[:-1] > 0.05)
    found = terms.occurrences(likely)
    worth = (chance[likely] * terms.count[likely] ** -_REPETITION)[found.phrase]
    interest = np.bincount(tokens.sentence_of(found.start), worth, len(lengths))
    own = names.members
    interest += np.bincount(
        tokens.sentence_of(own.start), np.bincount(own.phrase)[own.phrase] ** -_REPETITION, len(lengths)
    )
    # New text is annotated whole, so sentences that are teach more.
    plain = np.where(text.tags.covered, 1, 0.1) * (lengths > 0)
    share = sum(one * _SAMPLED_TOKENS / 2 / max(one @ lengths, 1e-9) for one in (plain, interest * plain))
    share = np.minimum(share, 1)
    return np.flatnonzero(np.random.default_rng(0).random(len(share)) < share), share


def _fit(
    batch: SpanBatch,
    profiles: Profiles,
    names: JudgedNames,
    chance: np.ndarray,
    settled: np.ndarray,
    share: np.ndarray,
) -> SpanWeights:
    term, terms = batch.spans.phrase, batch.home.terms
    member, rejected = batch.phrases(names.members) >= 0, batch.phrases(names.rejected) >= 0
    name = numbered(batch.keys)[1]
    weight = np.maximum(np.bincount(name, 1 / share)[name], 1) ** -_REPETITION / share
    weight *= ~batch.may_be_unindexed | member | rejected
    seen = np.bincount(term + 1, minlength=len(terms) + 1)[1:]
    prior = odds = logit(chance.clip(_LEAST, _MOST))
    for turn in range(2):
        soft = np.where(
            settled | (chance == 0) & (odds == prior), chance, expit(_SHARPENING * odds + _LEANING)
        )
        labels = np.where(member, 1, soft[term] * ~rejected)
        drawn = np.minimum(_SAMPLED_NEGATIVES + 20 * labels + batch.is_entity, 1)
        rows = np.flatnonzero((np.random.default_rng(turn).random(len(batch)) < drawn) & (weight > 0))
        vectors = encoded_terms(profiles, term[rows]) * np.float32(_ENCODER_SD)
        scale = min(1, len(rows) / max((weight / drawn)[rows].sum(), 1) * 3)
        hashed, encoded = fit_spans(
            batch.features.take(rows), vectors, labels[rows], (weight / drawn)[rows] * scale
        )
        encoded *= _ENCODER_SD
        own, context = batch.features.scores(hashed)
        if turn == 0:
            mean = np.bincount(term + 1, own + context, len(terms) + 1)[1:] / seen.clip(1)
            mean += encoded_terms(profiles, np.arange(len(terms))) @ encoded
            odds = prior + np.append(_SPANS_SAY * (seen > 0) * (mean - prior[:-1]), 0)
    usual = float(np.average(context[member], weights=weight[member])) if member.any() else 0.0
    unsampled = (1 - seen / terms.count).clip(0) * (share.min(initial=1) < 1)
    term_share = (_UNSAMPLED_SAY * unsampled / (1 + seen / 4)).astype(np.float32)
    known = slice(len(terms) * term_share.any())
    nothing = csr_array((1, COLUMNS), dtype=np.float32)
    return SpanWeights(
        csr_array(hashed[None]),
        encoded,
        usual,
        term_share[known],
        (odds + _LEANING).astype(np.float32)[known],
        nothing,
    )


def _corrections(
    home: HomeCorpus, text: Text, names: JudgedNames, scorer: Scorer, told: OpenSet, entities: bool
) -> csr_array:
    """What the judged mentions add to the log-odds."""
    judged = locate(text, home.words, told.mentions)
    if not len(judged):
        return csr_array((1, COLUMNS), dtype=np.float32)
    judged = judged.take(np.argsort(judged.first_place, kind="stable"))
    batch = SpanBatch(
        home,
        text,
        home.words,
        np.unique(text.tokens.sentence_of(judged.start)),
        [judged, names.members],
        entities,
    )
    mention = batch.phrases(judged)
    rows = np.flatnonzero(mention >= 0)
    odds = scorer.odds(batch, batch.phrases(names.members) >= 0)[rows].clip(-6, 6)
    accepted = np.array([one["accepted"] for one in told.mentions])[mention[rows]]
    return fit_corrections(correcting_features(batch, batch.features.take(rows), rows), odds, accepted)


def _estimate(text: Text, batch: SpanBatch, names: JudgedNames, scorer: Scorer, share: np.ndarray) -> Json:
    """What to expect in the corpus if the confidences hold, as held-out judgements have set them."""
    chance, _ = scorer.chances(batch, names, *batch.definitions(locate_abbreviations(text)))
    rows, confidence = mentions_among(batch.spans, chance, 0.01)
    weight, tagged = 1 / share[batch.passage.sentence[batch.spans.start[rows]]], confidence >= CUTOFF
    right = float((confidence * weight)[tagged].sum())
    if not right:
        return {}
    return {
        "precision": round(right / float(weight[tagged].sum()), 2),
        "recall": round(right / float(confidence @ weight), 2),
    }
