"""Learns a relation again from its stored candidates, after a round of judgements."""

from termloom_services.relations.learning import judgements_of, learn
from termloom_services.relations.scope import is_followed
from termloom_shared.ledger.ledger import Order
from termloom_shared.plain import Json
from termloom_shared.records.relations import Relation, find_relation
from termloom_worker.relations import accepted_phrases, as_result, load_relation, stored_judgements, summarize
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    relation, candidates, outcome = load_relation(job)
    judgements = stored_judgements(job)
    if _has_new_wording(job, relation, accepted_phrases(judgements)):
        wider = Order("relation", {"name": relation.name}, model_id=relation.model_id)
        job.fan_out("widen", "searching", lambda: [wider])
    verdicts, outcome_id = {one.id: one.accepted for one in judgements}, relation.outcome_id
    # Of several jobs queued in quick succession, the first has seen every judgement.
    if verdicts != judgements_of(candidates, outcome.scores):
        outcome = learn(candidates, outcome.start, verdicts)
        outcome_id = job.store(outcome, "relation").id
    summary = summarize(candidates, outcome, judgements)
    with job.write() as session:
        record = find_relation(session, job.corpus_id, relation.name)
        if record.candidates_id == relation.candidates_id:
            record.outcome_id, record.summary = outcome_id, {**record.summary, **summary}
        return job.finish(session, as_result(session, record))


def _has_new_wording(job: RunningJob, relation: Relation, phrases: list[str]) -> bool:
    """Where the search followed words, the sentences of a newly accepted one have yet to be looked at."""
    searched, language = relation.summary.get("searched"), job.corpus.language or ""
    if not searched:
        return False
    return any(
        not is_followed(one, searched["followed"], language)
        for one in set(phrases) - set(searched["phrases"])
    )
