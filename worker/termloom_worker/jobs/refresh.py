"""Brings one stale result up to date: a model, a relation, a thesaurus, a set's mentions or a glossary."""

from termloom_shared.ledger.params import BuildParams, RefreshParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, current_model, inputs_moved, withdraw_models
from termloom_shared.records.glossaries import GlossaryRecord
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.sets import SetRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_worker.drafting import complete_model
from termloom_worker.glossaries import refresh_glossary
from termloom_worker.jobs import preprocessing, relation, thesaurus, training
from termloom_worker.purging import purge_and_clean, purge_judgements
from termloom_worker.running import RunningJob
from termloom_worker.set_mentions import refresh_mentions


def run(job: RunningJob, params: RefreshParams) -> Json:
    with job.read() as session:
        stored_relation = session.get(RelationRecord, params.relation or "")
        stored_thesaurus = session.get(ThesaurusRecord, params.thesaurus or "")
        stored_set = session.get(SetRecord, params.open_set or "")
        stored_glossary = session.get(GlossaryRecord, params.glossary or "")
    if stored_relation:
        return relation.update(job, stored_relation.name)
    if stored_thesaurus:
        return thesaurus.update(job, stored_thesaurus)
    if stored_set:
        return refresh_mentions(job, stored_set)
    if stored_glossary:
        return refresh_glossary(job, stored_glossary)
    return {} if params.as_json() else _refresh_model(job)


def _refresh_model(job: RunningJob) -> Json:
    """Deletions need a build with the last one's settings. A new release needs only the parts made again."""
    # Settled once: a build that began after the old model was pinned would take that for its draft.
    purges = job.remember("purges", lambda: job.corpus.purged_revision < job.corpus.purge_revision)
    if purges and (settings := job.remember("settings", lambda: _settings_of_rebuild(job))) is not None:
        params = BuildParams(**settings, parse_budget=job.corpus.parse_budget)
        preprocessing.run(job, params)
        job.remember("model", lambda: training.train(job, params).number)
    with job.write() as session:
        model = current_model(session, job.corpus_id, allow_preliminary=True)
        job.pin(session, model.id if model else None)
    if model and model.is_outdated:
        complete_model(job)
    if purges:
        purge_judgements(job, preprocessing.snapshot(job)["revision"])
    purge_and_clean(job)
    return {"model": model and model.number}


def _settings_of_rebuild(job: RunningJob) -> Json | None:
    """None if no model holds deleted text, or if it is withdrawn as no full one can take its place."""
    taken = preprocessing.snapshot(job)
    with job.write() as session:
        model = current_model(session, job.corpus_id, allow_preliminary=True)
        deleted_at = min(session.get_one(CorpusRecord, job.corpus_id).purge_revision, taken["revision"])
        if model is None or model.revision >= deleted_at:
            return None
        if taken["shards"] and not model.preliminary:
            return model.settings
        withdraw_models(session, job.corpus_id)
        inputs_moved(session, job.corpus_id)
        return None
