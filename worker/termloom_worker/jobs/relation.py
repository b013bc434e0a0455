"""Indexes a relation's candidates on a model and learns it: when it is defined, and after each build."""

from sqlalchemy.orm import Session

from termloom_services.arrays import tables
from termloom_services.relations.pipeline import judgements_of, learn, prepare
from termloom_shared.errors import InvalidInput, LimitExceeded, NotFound
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.ledger.params import RelationParams
from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, current_model
from termloom_shared.records.relations import RelationRecord, refuse_existing_relation
from termloom_worker.models import StoredModel
from termloom_worker.refresh import update_order
from termloom_worker.relations import (
    as_result,
    current_arguments,
    definition_of,
    stored_judgements,
    summarize,
    verdicts_of,
)
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: RelationParams) -> Json:
    _pin_current_model(job)
    if params.definition:
        return _learn(job, params, params.definition, None)
    with job.read() as session:
        relation = RelationRecord.named(session, job.corpus_id, params.name)
    if relation is None:
        return {}
    try:
        earlier = _last_arguments(job, relation)
        return _learn(job, params, relation.definition, earlier)
    except (InvalidInput, LimitExceeded, NotFound) as error:
        # The seeds may have gone with their documents, which is no reason for a build to fail.
        with job.write() as session:
            if relation := RelationRecord.named(session, job.corpus_id, params.name):
                relation.error = {"code": error.code, "detail": error.detail}
                if _shows_deleted_text(session, relation):
                    RelationLog(session, relation).forget_text(())
                    relation.model_id = relation.candidates_id = relation.outcome_id = None
                    relation.summary = {}
            return job.finish(session, {})


def _last_arguments(job: RunningJob, relation: RelationRecord) -> list[Json] | None:
    """From the manifest alone, as the rest of an earlier release's candidates cannot be read."""
    if relation.candidates_id is None:
        return None
    return job.backends.cache.open(
        job.backends.artifact(relation.candidates_id), tables.load_value, "arguments"
    )


def _pin_current_model(job: RunningJob) -> None:
    """A build may have ended while this job waited for its turn or for its children."""
    with job.write() as session:
        if model := current_model(session, job.corpus_id):
            job.pin(session, model.id)


def _learn(job: RunningJob, params: RelationParams, fields: Json, earlier: list[Json] | None) -> Json:
    definition = definition_of(fields, current_arguments(job, fields, earlier))
    judgements = stored_judgements(job, params.name)
    scope = prepare(StoredModel(job), definition, judgements)
    assert isinstance(scope.model, StoredModel)
    candidates, candidates_id = scope.candidates, scope.model.artifact(scope.part).id
    outcome = learn(candidates, scope.seeds, verdicts_of(judgements))
    outcome_id, matched = job.store(outcome, "relation").id, judgements_of(candidates, outcome.scores)
    summary = {**summarize(candidates, outcome, judgements), "followed": scope.followed}

    with job.write() as session:
        if params.new:
            refuse_existing_relation(session, job.corpus_id, params.name)
        relation = RelationRecord.named(session, job.corpus_id, params.name)
        if relation is None and params.definition is None:
            return job.finish(session, {})
        if relation is None:
            session.add(
                relation := RelationRecord(corpus_id=job.corpus_id, name=params.name, definition=fields)
            )
        elif _shows_deleted_text(session, relation):
            RelationLog(session, relation).forget_text(matched)
        relation.definition, relation.summary, relation.error = fields, summary, None
        relation.model_id = job.model_id
        relation.candidates_id = candidates_id
        relation.outcome_id = outcome_id
        relation.results_version = RESULTS_VERSION
        newest = current_model(session, job.corpus_id)
        if newest and newest.id != job.model_id:  # Its build did not know of this relation yet.
            job.backends.ledger.submit(session, update_order(relation.name, newest), job.corpus_id)
        return job.finish(session, as_result(session, relation))


def _shows_deleted_text(session: Session, relation: RelationRecord) -> bool:
    model = session.get(CorpusModel, relation.model_id) if relation.model_id else None
    return (
        model is not None
        and model.revision < session.get_one(CorpusRecord, relation.corpus_id).purge_revision
    )
