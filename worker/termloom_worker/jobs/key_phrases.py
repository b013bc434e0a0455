"""Ranks the concepts that set a corpus, or some of its documents, apart."""

from termloom_services.corpus.samples import CORPUS, SegmentedCorpus
from termloom_services.corpus.terms.keyness import Background
from termloom_services.thesaurus.glossary.compiling import compile_glossary
from termloom_shared.errors import Conflict
from termloom_shared.ledger.params import KeyPhrasesParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import current_model
from termloom_worker.freshness import await_other_corpus
from termloom_worker.glossaries import glossary_inputs
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: KeyPhrasesParams) -> Json:
    model = StoredModel(job)
    label, background = model.sampled_label(params.where), None
    if params.background:
        other = _other_corpus(job, params.background)
        sample, label = other.sample(), label | other.note(name="background_sample")
        background = Background(sample.text, sample.words, sample.terms)
    glossary = compile_glossary(model, glossary_inputs(job), params.where, background, params.limit)
    return {"phrases": glossary.concepts.to_pylist(), "background": glossary.against, "model": label}


def _other_corpus(job: RunningJob, corpus_id: str) -> SegmentedCorpus:
    await_other_corpus(job, corpus_id)
    with job.read() as session:
        model = current_model(session, corpus_id)
    if model is None or model.is_outdated:
        raise Conflict(
            "model_outdated", "The background corpus has no usable model. Build it, and try again."
        )
    return job.view(model.text_id, CORPUS)
