"""What the jobs on relations share: reading a stored relation, and publishing what was learned."""

from dataclasses import asdict

import numpy as np
from sqlalchemy import update
from sqlalchemy.orm import Session

from termloom_services.corpus.matching import count_matches
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Definition
from termloom_services.relations.pipeline import Outcome
from termloom_services.relations.scope import Scope
from termloom_services.results.concepts import Concepts
from termloom_services.results.merging import merge_members
from termloom_services.results.relations import Selection, selected_rows
from termloom_shared.judgements.log import ACCEPT
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.relations import (
    RelationRecord,
    find_relation,
    learned_artifacts,
    sides_of,
)
from termloom_shared.records.sets import SetRecord
from termloom_shared.schemas.relations import RelationSchema
from termloom_shared.staleness import Inputs, describe_result
from termloom_worker.freshness import fresh_result
from termloom_worker.models import StoredModel
from termloom_worker.open_sets import open_set_of
from termloom_worker.running import RunningJob

_SEEDS_AND_METHOD = ("seed_pairs", "seed_verbs", "seed_patterns", "method", "similarity", "symmetric")


def load_relation(job: RunningJob, name: str) -> tuple[RelationRecord, Candidates, Outcome]:
    """Waits until it is fresh, and moves the job to its model."""

    def find(session: Session) -> RelationRecord:
        relation = find_relation(session, job.corpus_id, name)
        if relation.is_readable:
            job.pin(session, relation.model_id)
        return relation

    return with_artifacts(job, fresh_result(job, find))


def with_artifacts(job: RunningJob, relation: RelationRecord) -> tuple[RelationRecord, Candidates, Outcome]:
    candidates_id, outcome_id = learned_artifacts(relation)
    return relation, job.load(Candidates, candidates_id), job.load(Outcome, outcome_id)


def keep_search(job: RunningJob, model: StoredModel, scope: Scope) -> str:
    """Gives the candidates' id. Their steps now last as long as they do, for the next increment's search.

    The steps of a segment that is gone stay with the earlier candidates, and so are freed with those.
    """
    stored = model.artifact(scope.part).id
    if len(model.pieces) > 1:
        steps = Artifact.corpus_id == job.corpus_id, Artifact.recipe.in_(set(map(model.recipe, scope.steps)))
        with job.write() as session:
            session.execute(update(Artifact).where(*steps).values(source_id=stored))
    return stored


def definition_of(fields: Json, arguments: list[Json]) -> Definition:
    head, tail = (Argument(**argument) for argument in arguments)
    return Definition(head, tail, **{name: fields[name] for name in _SEEDS_AND_METHOD if name in fields})


def current_arguments(
    session: Session,
    corpus_id: str,
    words: Words,
    concepts: Concepts,
    fields: Json,
    earlier: list[Json] | None = None,
) -> list[Json]:
    """With the members that the sets have now. One that format 1 let go keeps its `earlier` ones."""
    arguments = []
    for place, side in enumerate(("head", "tail")):
        name, types = fields[f"{side}_set"], fields[f"{side}_types"]
        if name and earlier and not SetRecord.named(session, corpus_id, name):
            arguments.append(earlier[place])
            continue
        members = _members(SetLog.named(session, corpus_id, name), words, concepts) if name else {}
        record = SetRecord.named(session, corpus_id, name) if name else None
        open_set = asdict(open_set_of(session, record, concepts)) if record and record.open else None
        arguments.append(Argument(members, types, not name and not types, open_set).as_json())
    return arguments


def _members(log: SetLog, words: Words, concepts: Concepts) -> dict[str, list[str]]:
    """Without grown names that the text lacks: they await the purge, and its candidates would keep them."""
    grown = list(log.grown_terms().values())
    absent = {term for term, count in zip(grown, count_matches(words, grown), strict=True) if not count}
    listed = merge_members(concepts, JudgedTerms(log.states()), log.owner.open)
    return {one["term"]: one["aliases"] for one in listed if one["aliases"] or one["term"] not in absent}


def current_rivals(session: Session, corpus_id: str, name: str, fields: Json) -> list[Json]:
    """Each one's definition and `verdicts`. One whose sides are the other way round gives only its pairs."""
    rivals = []
    for rival in Inputs(session, corpus_id).rival_relations(name, fields):
        states = RelationLog(session, rival).states()
        verdicts = {one: state["verdict"] == ACCEPT for one, state in states.items()}
        if sides_of(rival.definition) == sides_of(fields):
            rivals.append(rival.definition | {"verdicts": verdicts})
            continue
        accepted = [
            [state["head"], state["tail"]]
            for one, state in states.items()
            if verdicts[one] and "head" in state
        ]
        pairs = [pair[::-1] for pair in (*rival.definition["seed_pairs"], *accepted)]
        rivals.append({"seed_pairs": pairs, "verdicts": {}})
    return rivals


def stored_judgements(job: RunningJob, name: str) -> list[Json]:
    """Each with its id, whether it was accepted, and what is known of its subject."""
    with job.read() as session:
        relation = RelationRecord.named(session, job.corpus_id, name)
        states = RelationLog(session, relation).states() if relation else {}
    return [{**state, "id": one, "accepted": state["verdict"] == ACCEPT} for one, state in states.items()]


def verdicts_of(judgements: list[Json]) -> dict[str, bool]:
    return {one["id"]: one["accepted"] for one in judgements}


def summarize(candidates: Candidates, outcome: Outcome, judgements: list[Json]) -> Json:
    scores, accepted = outcome.scores, sum(one["accepted"] for one in judgements)
    rows = selected_rows(candidates.mentions, scores, Selection())
    matched = int(np.count_nonzero(scores.verdict) + np.count_nonzero(scores.pattern_verdict))
    return {
        "candidates": len(candidates),
        "mentions": len(rows),
        "pairs": len(np.unique(scores.pair(candidates.mentions)[rows])),
        "cutoff": scores.cutoff,
        "judgements": {
            "accepted": accepted,
            "rejected": len(judgements) - accepted,
            "unmatched": len(judgements) - matched,
        },
        "notes": outcome.seeds.notes,
    }


def as_result(session: Session, relation: RelationRecord) -> Json:
    session.flush()
    return RelationSchema().dump(describe_result(session, relation))
