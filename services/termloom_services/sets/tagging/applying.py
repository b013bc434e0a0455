"""Runs taggers over their corpus, or over new text."""

from collections.abc import Sequence

import numpy as np

from termloom_services.annotation import Text
from termloom_services.corpus.matching import NO_MATCHES, Matches, in_tokens
from termloom_services.corpus.segment_views import SEGMENTS, Segments
from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT, Model, Part, as_built
from termloom_services.results.tagged import FLOOR, Tagged
from termloom_services.sets.profiles.store import PROFILES, Profiles
from termloom_services.sets.tagging.batches import (
    HomeCorpus,
    JudgedNames,
    SourceText,
    SpanBatch,
    sentence_batches,
)
from termloom_services.sets.tagging.decoding import mentions_among
from termloom_services.sets.tagging.judged import as_judged
from termloom_services.sets.tagging.scoring import Scorer
from termloom_services.sets.tagging.tagger import Tagger, tagged_part
from termloom_services.vectors.threads import run_steps
from termloom_shared.plain import Progress, no_progress


def tag_corpus(model: Model, tagger: Part[Tagger]) -> Tagged:
    """Only the segments that it has not seen are tagged, side by side."""
    segments, [learnt] = model.get(SEGMENTS), as_built(model, tagger)
    parts = [tagged_part(learnt, name) for name in segments.names]
    model.require(*parts)
    own = list(map(model.get, parts))
    found = Tagged.concatenated(own)
    first_token, first_place = (
        np.repeat(np.array(firsts[:-1], np.int32), list(map(len, own)))
        for firsts in (segments.first_tokens, segments.first_places)
    )
    found.start[:] += first_token
    found.end[:] += first_token
    found.first_place[:] += first_place
    found.end_place[:] += first_place
    return found


def tag_segment(
    tagger: Tagger,
    segments: Segments,
    text: Text,
    words: Words,
    terms: TermIndex,
    profiles: Profiles,
    *,
    segment: str | None,
    progress: Progress = no_progress,
) -> Tagged:
    home = HomeCorpus(text.tokens, words, terms)
    source = SourceText(home, *segments.open(segment), bool(text.tags.covered.any()))
    [found] = _tag(source, profiles, [tagger], progress)
    return as_judged(source.text, source.words, found, tagger.open_set)


def tag_new(model: Model, taggers: Sequence[Tagger], text: Text, words: Words) -> list[Tagged]:
    """Each tagger's mentions in a text that the model's analyzer has annotated whole.

    `words` is `index_words(text, like=…, wanted=…)`, with the model's words and the sets' members.
    """
    if not taggers:
        return []
    home = HomeCorpus(model.get(TEXT).tokens, model.get(WORDS), model.get(TERMS))
    return _tag(SourceText(home, text, words, bool(text.tags.covered.any())), model.get(PROFILES), taggers)


def _tag(
    source: SourceText, profiles: Profiles, taggers: Sequence[Tagger], progress: Progress = no_progress
) -> list[Tagged]:
    text, words = source.text, source.words
    scorers = [Scorer(one.weights, profiles) for one in taggers]
    names = [JudgedNames.of(words, one.open_set) for one in taggers]
    batches, nothing = list(sentence_batches(text.tokens)), _tagged(words, NO_MATCHES, np.zeros(0))
    found = [[nothing] * (len(batches) + 1) for _ in taggers]

    def step(number: int) -> None:
        for entities in {one.reads_entities for one in taggers}:
            some = [at for at, one in enumerate(taggers) if one.reads_entities == entities]
            batch = SpanBatch(source, batches[number], [names[at].members for at in some], entities)
            for at in some if len(batch) else ():
                found[at][number] = _mentions(batch, *scorers[at].chances(batch, names[at]))

    if len(batches) == 1:
        step(0)
    else:
        run_steps(step, len(batches), progress)
    return list(map(Tagged.concatenated, found))


def _mentions(batch: SpanBatch, chance: np.ndarray, member: np.ndarray) -> Tagged:
    rows, confidence = mentions_among(batch.spans, chance, FLOOR)
    spans, place = batch.spans.take(rows), batch.passage.place
    return _tagged(
        batch.words, Matches(member[rows], place[spans.start], place[spans.end - 1] + 1), confidence
    )


def _tagged(words: Words, places: Matches, confidence: np.ndarray) -> Tagged:
    return Tagged(
        **vars(in_tokens(words, Matches.joined([places]))), confidence=confidence.astype(np.float32)
    )
