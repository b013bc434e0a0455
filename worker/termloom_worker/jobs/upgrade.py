"""Makes again what an earlier release made: a model's parts, a relation or a thesaurus."""

from termloom_services.results.thesaurus import ThesaurusTables
from termloom_shared.errors import Conflict, DomainError
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import RelationParams, UpgradeParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import current_model
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_worker.drafting import complete_model
from termloom_worker.running import RunningJob
from termloom_worker.thesauri import adopt, generate


def run(job: RunningJob, params: UpgradeParams) -> Json:
    if params.relation:
        return _upgrade_relation(job, params.relation)
    if params.thesaurus:
        return _upgrade_thesaurus(job, params.thesaurus)
    return {"model": complete_model(job).number}


def _upgrade_relation(job: RunningJob, relation_id: str) -> Json:
    with job.read() as session:
        relation = session.get(RelationRecord, relation_id)
    if relation is None:
        return {}
    update = [Order(RelationParams(name=relation.name))] if relation.is_outdated else []
    if job.fan_out("update", "updating results", lambda: update) and relation.error:
        raise Conflict(relation.error["code"], f"Relation {relation.name}: {relation.error['detail']}")
    return {"relation": relation.name}


def _upgrade_thesaurus(job: RunningJob, thesaurus_id: str) -> Json:
    with job.write() as session:
        record = session.get(ThesaurusRecord, thesaurus_id)
        if record is None or not record.is_outdated:
            return {"thesaurus": record.name} if record else {}
        model = None if "vectors" in record.options else current_model(session, job.corpus_id)
        if model:
            job.pin(session, model.id)
    try:
        if not (model or "vectors" in record.options):
            raise Conflict("no_model", "The corpus has no model. Add documents, and run a build.")
        artifact = generate(job, record.options)
    except DomainError as error:  # Such as a word list that is gone.
        with job.write() as session:
            session.get_one(ThesaurusRecord, record.id).error = error.as_problem()
        raise Conflict(error.code, f"Thesaurus {record.name}: {error.detail}") from error
    summary = job.load(ThesaurusTables, artifact).summary()
    with job.write() as session:
        if current := session.get(ThesaurusRecord, record.id):
            adopt(session, current, artifact.id, summary, model)
    return {"thesaurus": record.name}
