"""Learns a relation again from its stored candidates, after a round of judgements."""

from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.pipeline import judgements_of, learn
from termloom_services.relations.sentence_search import is_followed
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import RelationParams, RelearningParams
from termloom_shared.plain import Json
from termloom_shared.records.relations import RelationRecord, find_relation
from termloom_worker.relations import as_result, load_relation, stored_judgements, summarize, verdicts_of
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: RelearningParams) -> Json:
    relation, candidates, outcome = load_relation(job, params.name)
    judgements = stored_judgements(job, params.name)
    verdicts, outcome_id = verdicts_of(judgements), relation.outcome_id
    learned_from = judgements_of(candidates, outcome.scores)
    newly_accepted = [one for one in judgements if one["accepted"] and not learned_from.get(one["id"])]
    if _needs_wider_search(job, relation, candidates, newly_accepted):
        wider = Order(RelationParams(name=relation.name), model_id=relation.model_id)
        job.fan_out("widen", "searching", lambda: [wider])
    # Of several jobs queued in quick succession, the first has seen every judgement.
    if verdicts != learned_from:
        outcome = learn(candidates, outcome.seeds, verdicts)
        outcome_id = job.store(outcome, "relation").id
    summary = summarize(candidates, outcome, judgements)
    with job.write() as session:
        record = find_relation(session, job.corpus_id, relation.name)
        if record.candidates_id == relation.candidates_id:
            record.outcome_id, record.summary = outcome_id, {**record.summary, **summary}
        return job.finish(session, as_result(session, record) | {"change": params.change})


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
