"""Ranks the terms that set a corpus apart."""

import numpy as np

from termloom_services.corpus.matching import find
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.keyness import Background, key_phrases
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from termloom_services.results.concordance import in_documents
from termloom_shared.errors import Conflict
from termloom_shared.ledger.params import KeyPhrasesParams
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact, find_artifact
from termloom_shared.records.corpora import current_model
from termloom_worker.freshness import await_other_corpus
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: KeyPhrasesParams) -> Json:
    model = StoredModel(job)
    text, terms = model.get(TEXT), model.get(TERMS)
    background = _background(job, params.background) if params.background else None
    ranked = key_phrases(text, terms, params.where, background)
    ids = ranked.ids[: params.limit]
    counts = terms.matches[ids]
    if params.where:
        found = in_documents(text, find(model.get(WORDS), terms.term.take(ids).to_pylist()), params.where)
        counts = np.bincount(found.phrase, minlength=len(ids))
    best = zip(ids, counts.tolist(), ranked.scores.tolist(), strict=False)
    phrases = [terms.entry(term) | {"count": count, "score": round(score, 2)} for term, count, score in best]
    return {"phrases": phrases, "background": ranked.against, "model": model.label()}


def _background(job: RunningJob, corpus_id: str) -> Background:
    parts = (TEXT, WORDS, TERMS)
    await_other_corpus(job, corpus_id)
    with job.read() as session:
        model = current_model(session, corpus_id)
        recipe = session.get_one(Artifact, model.text_id).recipe if model else ""
        found = list(filter(None, (find_artifact(session, corpus_id, part.recipe(recipe)) for part in parts)))
    if len(found) < len(parts):
        raise Conflict(
            "model_outdated", "The background corpus has no usable model. Build it, and try again."
        )
    text, words, terms = found
    return Background(job.load(TEXT.kind, text), job.load(WORDS.kind, words), job.load(TERMS.kind, terms))
