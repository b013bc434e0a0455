from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.blueprint import Blueprint
from termloom_api.context import reading, writing
from termloom_api.finding import find_corpus
from termloom_api.idempotency import once
from termloom_api.jobs import submit
from termloom_api.paging import page
from termloom_api.relations import judged_ids, open_relation
from termloom_services.results.mentions import describe_mentions, is_pattern_id
from termloom_services.results.relations import judged_subjects, open_questions
from termloom_shared.errors import InvalidInput
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import RelearningParams
from termloom_shared.plain import Json
from termloom_shared.records.jobs import INTERACTIVE
from termloom_shared.records.relations import Relation, RelationJudgement, find_relation, relation_lane
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.relations import (
    QuestionQuery,
    RelationJudgements,
    RelationJudgementSchema,
    RelationQuestions,
)

blueprint = Blueprint("relation judgements", __name__)


@blueprint.get("/corpora/<corpus>/relations/<name>/questions")
@blueprint.arguments(QuestionQuery, location="query")
@blueprint.response(200, RelationQuestions)
def list_questions(query: Json, corpus: str, name: str) -> Json:
    """List the mentions most worth judging"""
    mentions, scores = open_relation(corpus, name)
    rows = open_questions(mentions, scores, judged_ids(corpus, name))
    return {"items": list(describe_mentions(mentions, scores, rows[: query["limit"]]))}


@blueprint.post("/corpora/<corpus>/relations/<name>/judgements")
@blueprint.arguments(RelationJudgements)
@blueprint.job
def judge_relation(body: Json, corpus: str, name: str) -> str:
    """Store judgements on mentions and patterns, and learn from them"""
    verdicts = dict.fromkeys(body["accept"], True) | dict.fromkeys(body["reject"], False)
    shown = judged_subjects(*open_relation(corpus, name), list(verdicts))
    with writing() as session:
        relation = _relation(session, corpus, name)

        def store() -> str:
            stored = _judgements(session, relation)
            if unknown := sorted(verdicts.keys() - shown.keys() - stored.keys()):
                detail = f"The relation has no mention or pattern {unknown[0]}, so nothing was stored."
                raise InvalidInput("unknown_mention", f"{detail} Ask for new questions.", ids=unknown[:100])
            for one, accepted in verdicts.items():
                judgement = stored.get(one) or RelationJudgement(
                    relation_id=relation.id, id=one, shown=shown[one]
                )
                judgement.accepted = accepted
                session.add(judgement)
            for one in stored.keys() & body["undecided"]:
                session.delete(stored[one])
            order = Order(RelearningParams(name=name), INTERACTIVE, relation_lane(name))
            return submit(session, find_corpus(session, corpus), order)

        return once(session, store)


@blueprint.get("/corpora/<corpus>/relations/<name>/judgements")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(RelationJudgementSchema))
def list_relation_judgements(query: Json, corpus: str, name: str) -> Json:
    """List a relation's judgements, with those that no longer match"""
    with reading() as session:
        relation = _relation(session, corpus, name)
        judgements = select(RelationJudgement).where(RelationJudgement.relation_id == relation.id)
        found = page(session, judgements, RelationJudgement.id, query)
    ids = [one.id for one in found["items"]]
    matched = judged_subjects(*open_relation(corpus, name), ids) if relation.outcome_id else {}
    found["items"] = [
        {
            **matched.get(one.id, one.shown),
            "id": one.id,
            "kind": "pattern" if is_pattern_id(one.id) else "mention",
            "judgement": "accepted" if one.accepted else "rejected",
            "matched": one.id in matched,
        }
        for one in found["items"]
    ]
    return found


def _relation(session: Session, corpus: str, name: str) -> Relation:
    return find_relation(session, find_corpus(session, corpus).id, name)


def _judgements(session: Session, relation: Relation) -> dict[str, RelationJudgement]:
    return {
        one.id: one
        for one in session.scalars(
            select(RelationJudgement).where(RelationJudgement.relation_id == relation.id)
        )
    }
