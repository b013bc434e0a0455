"""Indexes a relation's candidates on a model and learns it: when it is defined, and when its inputs move."""

from sqlalchemy.orm import Session

from termloom_services.arrays import tables
from termloom_services.corpus.words import WORDS
from termloom_services.relations.definition import Rival
from termloom_services.relations.pipeline import learn, prepare
from termloom_shared.errors import DomainError
from termloom_shared.ledger.params import RelationParams
from termloom_shared.plain import Json, digest
from termloom_shared.records.relations import (
    SET_SIDES,
    RelationRecord,
    find_relation,
    refuse_existing_relation,
)
from termloom_shared.records.sets import find_set
from termloom_shared.staleness import Inputs
from termloom_worker.concepts import current_concepts
from termloom_worker.freshness import pinned_model, take_versions, withdraw
from termloom_worker.models import StoredModel
from termloom_worker.purging import purge_relation_log
from termloom_worker.relations import (
    as_result,
    current_arguments,
    current_rivals,
    definition_of,
    keep_search,
    stored_judgements,
    summarize,
    verdicts_of,
)
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: RelationParams) -> Json:
    if params.definition is None:
        return update(job, params.name)
    versions = _versions(job, params)
    learned = _learn(job, params.definition, _contents(job, params))
    with job.write() as session:
        if params.new:
            refuse_existing_relation(session, job.corpus_id, params.name)
        for name in filter(None, map(params.definition.get, SET_SIDES)):
            find_set(session, job.corpus_id, name)  # It may have been deleted meanwhile.
        relation = RelationRecord.named(session, job.corpus_id, params.name)
        relation = relation or RelationRecord(corpus_id=job.corpus_id, name=params.name)
        relation.definition = params.definition
        _adopt(job, session, relation, learned, versions)
        session.add(relation)
        return job.finish(session, as_result(session, relation))


def update(job: RunningJob, name: str) -> Json:
    """Learns a stored relation again if it is stale. It is withdrawn if its inputs give no result."""
    with job.read() as session:
        relation = RelationRecord.named(session, job.corpus_id, name)
        moved = Inputs(session, job.corpus_id).moved(relation) if relation else []
    if relation is None or not moved:
        return {"relation": name}
    if relation.is_outdated:
        purge_relation_log(job, relation.id)  # Format 1 kept the ids of deleted documents.
    params = RelationParams(name=name)
    versions = _versions(job, params)
    try:
        contents = _contents(job, params, _last_arguments(job, relation))
        learned = (
            {} if _has_learned(relation, versions, contents) else _learn(job, relation.definition, contents)
        )
    except DomainError as error:
        return {"relation": name, "error": withdraw(job, relation, versions, error)}
    with job.write() as session:
        if record := session.get(RelationRecord, relation.id):
            _adopt(job, session, record, learned, versions)
    return {"relation": name}


def _versions(job: RunningJob, params: RelationParams) -> Json:
    def current(inputs: Inputs, session: Session) -> Json:
        relation = RelationRecord.named(session, job.corpus_id, params.name)
        return inputs.of_relation(
            params.name, _definition(job, session, params), relation.version if relation else 0
        )

    return take_versions(job, current)


def _contents(job: RunningJob, params: RelationParams, earlier: list[Json] | None = None) -> Json:
    """Read after their versions, so that a change in between leads to another refresh."""

    def current() -> Json:
        words = StoredModel(job).get(WORDS)
        with job.backends.database.snapshot() as session:
            fields = _definition(job, session, params)
            concepts = current_concepts(job, session, job.corpus_id)
            arguments = current_arguments(session, job.corpus_id, words, concepts, fields, earlier)
            rivals = current_rivals(session, job.corpus_id, params.name, fields)
        return {"arguments": arguments, "rivals": rivals, "judgements": stored_judgements(job, params.name)}

    return job.remember("contents", current)


def _has_learned(relation: RelationRecord, versions: Json, contents: Json) -> bool:
    """Most judgements on a closed set reject a proposal, which changes its version but no member."""
    same = all(
        (relation.made_from or {}).get(name) == versions[name]
        for name in ("model", "judgements", "relations")
    )
    return (
        same and not relation.is_outdated and relation.summary.get("members") == digest(contents["arguments"])
    )


def _definition(job: RunningJob, session: Session, params: RelationParams) -> Json:
    return params.definition or find_relation(session, job.corpus_id, params.name).definition


def _learn(job: RunningJob, fields: Json, contents: Json) -> Json:
    """Gives the columns to store."""
    arguments, judgements = contents["arguments"], contents["judgements"]
    rivals = [Rival(definition_of(one, arguments), one["verdicts"]) for one in contents["rivals"]]
    model = StoredModel(job)
    scope = prepare(model, definition_of(fields, arguments), judgements, rivals)
    outcome = learn(scope.candidates, scope.seeds, verdicts_of(judgements), model)
    summary = summarize(scope.candidates, outcome, judgements)
    return {
        "candidates_id": keep_search(job, model, scope),
        "outcome_id": job.store(outcome, "relation").id,
        "summary": summary | {"followed": scope.followed, "members": digest(arguments)},
    }


def _adopt(
    job: RunningJob, session: Session, relation: RelationRecord, learned: Json, versions: Json
) -> None:
    for column, value in learned.items():
        setattr(relation, column, value)
    relation.made(versions, pinned_model(job, session))


def _last_arguments(job: RunningJob, relation: RelationRecord) -> list[Json] | None:
    """From the manifest alone, as the rest of an earlier release's candidates cannot be read."""
    if relation.candidates_id is None:
        return None
    return job.backends.open(relation.candidates_id, tables.load_value, "arguments")
