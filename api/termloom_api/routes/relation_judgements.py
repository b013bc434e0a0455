from collections.abc import Callable

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, writing
from termloom_api.deletions import Deletions
from termloom_api.finding import find_corpus
from termloom_api.idempotency import once
from termloom_api.jobs import submit
from termloom_api.judging import add_log_routes, find_log
from termloom_api.paging import page_by_key
from termloom_api.relations import described_relation, judgements_by_id, open_relation, served_relation
from termloom_services.results.mentions import describe_mentions, is_pattern_id
from termloom_services.results.relations import judged_subjects, open_questions
from termloom_shared.judgements.log import ACCEPT
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import RelearningParams
from termloom_shared.plain import Json
from termloom_shared.records.jobs import INTERACTIVE
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.relations import (
    QuestionQuery,
    RelationJudgements,
    RelationJudgementSchema,
    RelationQuestions,
    RelationSchema,
)

blueprint = Blueprint("relation judgements", __name__)


@blueprint.get("/corpora/<corpus>/relations/<name>/questions")
@blueprint.arguments(QuestionQuery, location="query")
@blueprint.response(200, RelationQuestions)
def list_questions(query: Json, corpus: str, name: str) -> Json:
    """List the mentions most worth judging"""
    mentions, scores = open_relation(source := served_relation(corpus, name))
    rows = open_questions(mentions, scores, list(judgements_by_id(corpus, name)))
    return {"items": list(describe_mentions(mentions, scores, rows[: query["limit"]])), **source.labels}


@blueprint.post("/corpora/<corpus>/relations/<name>/judgements")
@blueprint.arguments(RelationJudgements)
@blueprint.job
def judge_relation(body: Json, corpus: str, name: str) -> str:
    """Store judgements on mentions and patterns, and learn from them"""
    described = judged_subjects(
        *open_relation(served_relation(corpus, name)), [*body["accept"], *body["reject"]]
    )
    return _change(lambda log: log.judge(body, described), corpus, name)


@blueprint.get("/corpora/<corpus>/relations/<name>/judgements")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(RelationJudgementSchema))
def list_relation_judgements(query: Json, corpus: str, name: str) -> Json:
    """List a relation's judgements, with those that no longer match"""
    source = served_relation(corpus, name)
    with backends().database.snapshot() as session:
        states = find_log(session, RelationLog, corpus, name).states()
        deletions = Deletions.still_stored(session, find_corpus(session, corpus))
    found = page_by_key(states, query)
    matched = judged_subjects(*open_relation(source), found["items"]) if source.record.is_readable else {}
    unmatched = {one: states[one] for one in found["items"] if one not in matched}
    quoted = matched | dict(zip(unmatched, deletions.left_out_of_judgements(unmatched.values()), strict=True))
    found["items"] = [
        {
            **quoted[one],
            "id": one,
            "kind": "pattern" if is_pattern_id(one) else "mention",
            "judgement": "accepted" if states[one]["verdict"] == ACCEPT else "rejected",
            "matched": one in matched,
        }
        for one in found["items"]
    ]
    return found


def _change(change: Callable[[RelationLog], int | None], corpus: str, name: str) -> str:
    """Gives the job that learns from it."""
    with writing() as session:

        def store() -> str:
            log = find_log(session, RelationLog, corpus, name)
            order = Order(RelearningParams(name=name, change=change(log)), INTERACTIVE, log.owner.lane)
            return submit(session, find_corpus(session, corpus), order)

        return once(session, store)


add_log_routes(
    blueprint,
    "/corpora/<corpus>/relations/<name>",
    RelationLog,
    make_change=_change,
    answering=blueprint.job,
    describe=described_relation,
    schema=RelationSchema,
)
