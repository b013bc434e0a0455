"""Learns a relation again from its stored candidates, after a round of judgements."""

from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.pipeline import judgements_of, learn
from termloom_services.relations.sentence_search import is_followed
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import RelationParams, RelearningParams
from termloom_shared.plain import Json
from termloom_shared.records.relations import RelationRecord, find_relation, learned_artifacts
from termloom_worker.models import StoredModel
from termloom_worker.relations import as_result, stored_judgements, summarize, verdicts_of, with_artifacts
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: RelearningParams) -> Json:
    with job.read() as session:
        relation = find_relation(session, job.corpus_id, params.name)
    learned = _relearn(job, relation) if relation.is_readable else None
    if learned is None:
        job.fan_out("update", "searching", lambda: [Order(RelationParams(name=relation.name))])
    with job.write() as session:
        record = find_relation(session, job.corpus_id, relation.name)
        if learned:
            record.outcome_id, record.summary = learned[0], {**record.summary, **learned[1]}
            record.made_from = (record.made_from or {}) | {"judgements": relation.version}
        else:  # The search may have left an old model, and no cleanup follows an interactive job by itself.
            job.backends.ledger.request_cleanup(session, job.corpus_id)
        learned_artifacts(record)
        return job.finish(session, as_result(session, record) | {"change": params.change})


def _relearn(job: RunningJob, relation: RelationRecord) -> tuple[str | None, Json] | None:
    """The outcome's id and its summary, or None if the stored candidates will not do."""
    _, candidates, outcome = with_artifacts(job, relation)
    judgements = stored_judgements(job, relation.name)
    verdicts, outcome_id = verdicts_of(judgements), relation.outcome_id
    learned_from = judgements_of(candidates, outcome.scores)
    newly_accepted = [one for one in judgements if one["accepted"] and not learned_from.get(one["id"])]
    if _needs_wider_search(job, relation, candidates, newly_accepted):
        return None
    # Of several jobs queued in quick succession, the first has seen every judgement.
    if verdicts != learned_from:
        outcome = learn(candidates, outcome.seeds, verdicts, _model_for_kinds(job, relation, candidates))
        outcome_id = job.store(outcome, "relation").id
    return outcome_id, summarize(candidates, outcome, judgements)


def _model_for_kinds(job: RunningJob, relation: RelationRecord, candidates: Candidates) -> StoredModel | None:
    if not any(argument["any_term"] for argument in candidates.arguments):
        return None
    if job.model_id != relation.model_id:
        with job.write() as session:
            job.pin(session, relation.model_id)
    return StoredModel(job)


def _needs_wider_search(
    job: RunningJob, relation: RelationRecord, candidates: Candidates, accepted: list[Json]
) -> bool:
    """Where the search followed words, the other sentences of a new pattern have yet to be looked at."""
    followed = relation.summary["followed"]
    if followed is None:
        return False
    lexicalised = set(candidates.mentions.phrases.filter(candidates.lexicalised).to_pylist())
    phrases = {one.get("phrase", "") for one in accepted} & lexicalised
    return not all(is_followed(phrase, followed, job.corpus.language or "") for phrase in phrases)
