from collections import Counter
from collections.abc import Callable
from itertools import islice

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.blueprint import Blueprint
from termloom_api.context import reading, writing
from termloom_api.finding import checked_name, find_corpus, load_part
from termloom_api.idempotency import once
from termloom_api.paging import page
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from termloom_services.results.members import unmatched
from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import SetImportParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import current_model, model_label
from termloom_shared.records.sets import ChangeKind, EntitySet, SetChange
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.sets import (
    ChangeChoice,
    ChangedSetSchema,
    NewSet,
    SetChangeSchema,
    SetContent,
    SetImportQuery,
    SetJudgements,
    SetSchema,
    SetSummarySchema,
)
from termloom_shared.sets import edits
from termloom_shared.sets.judgements import ACCEPT, REJECT, UNDECIDED
from termloom_shared.sets.ledger import (
    ensure_set,
    find_set,
    judged_terms,
    record_change,
    redo,
    set_named,
    undo,
)

blueprint = Blueprint("sets", __name__)

_SHOWN_TERMS = 20


@blueprint.post("/corpora/<corpus>/sets")
@blueprint.arguments(NewSet)
@blueprint.response(201, SetSchema)
def create_set(body: Json, corpus: str) -> Json:
    """Create a set"""
    with writing() as session:
        corpus_id, name = find_corpus(session, corpus).id, body["name"]

        def create() -> str:
            if set_named(session, corpus_id, name):
                raise Conflict("set_exists", f"A set named {name!r} exists. Use PUT, or choose another name.")
            return _replace_list(session, corpus_id, name, body).id

        once(session, create)
    return _describe(corpus, name)


@blueprint.put("/corpora/<corpus>/sets/<name>")
@blueprint.arguments(SetContent)
@blueprint.response(200, SetSchema)
def put_set(body: Json, corpus: str, name: str) -> Json:
    """Create a set, or replace the list that it was given; its judgements stay"""
    with writing() as session:
        _replace_list(session, find_corpus(session, corpus).id, checked_name(name), body)
    return _describe(corpus, name)


@blueprint.get("/corpora/<corpus>/sets")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(SetSummarySchema))
def list_sets(query: Json, corpus: str) -> Json:
    """List sets by name"""
    with reading() as session:
        records = select(EntitySet).where(EntitySet.corpus_id == find_corpus(session, corpus).id)
        return page(session, records, EntitySet.name, query)


@blueprint.get("/corpora/<corpus>/sets/<name>")
@blueprint.response(200, SetSchema)
def read_set(corpus: str, name: str) -> Json:
    """Read a set"""
    return _describe(corpus, name)


@blueprint.delete("/corpora/<corpus>/sets/<name>")
@blueprint.response(204)
def delete_set(corpus: str, name: str) -> None:
    """Delete a set with its judgements and history"""
    with writing() as session:
        session.delete(_find(session, corpus, name))


@blueprint.post("/corpora/<corpus>/sets/<name>/judgements")
@blueprint.arguments(SetJudgements)
@blueprint.response(200, ChangedSetSchema)
def judge_terms(body: Json, corpus: str, name: str) -> Json:
    """Accept, reject, weight or merge terms"""

    def judge(session: Session, record: EntitySet) -> int | None:
        changed = edits.judging(judged_terms(session, record), body)
        return record_change(
            session, record, ChangeKind.JUDGEMENT, changed, body.get("by"), body.get("round")
        )

    return _change(corpus, name, judge)


@blueprint.post("/corpora/<corpus>/sets/<name>/undo")
@blueprint.arguments(ChangeChoice)
@blueprint.response(200, ChangedSetSchema)
def undo_change(body: Json, corpus: str, name: str) -> Json:
    """Take back one change; later ones stay"""
    return _change(
        corpus, name, lambda session, record: undo(session, record, body.get("change"), body.get("by"))
    )


@blueprint.post("/corpora/<corpus>/sets/<name>/redo")
@blueprint.arguments(ChangeChoice)
@blueprint.response(200, ChangedSetSchema)
def redo_change(body: Json, corpus: str, name: str) -> Json:
    """Restore a change that was undone"""
    return _change(
        corpus, name, lambda session, record: redo(session, record, body.get("change"), body.get("by"))
    )


@blueprint.get("/corpora/<corpus>/sets/<name>/history")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(SetChangeSchema))
def list_changes(query: Json, corpus: str, name: str) -> Json:
    """List a set's changes, newest first"""
    with reading() as session:
        changes = select(SetChange).where(SetChange.set_id == _find(session, corpus, name).id)
        return page(session, changes, SetChange.number, query, _describe_change, descending=True)


@blueprint.post("/corpora/<corpus>/sets/<name>/imports")
@blueprint.arguments(SetImportQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def import_members(query: Json, corpus: str, name: str) -> str:
    """Add the members of a text, CSV or XLSX list; the set is created if need be"""
    checked_name(name)
    return submit_upload(
        corpus,
        query.get("filename"),
        lambda _session, _corpus, upload: Order(SetImportParams(set=name, upload=upload)),
    )


def _find(session: Session, corpus: str, name: str) -> EntitySet:
    return find_set(session, find_corpus(session, corpus).id, name)


def _replace_list(session: Session, corpus_id: str, name: str, body: Json) -> EntitySet:
    record = ensure_set(session, corpus_id, name)
    record.description = body.get("description", record.description)
    record_change(session, record, ChangeKind.LIST, edits.listing(judged_terms(session, record), body))
    return record


def _change(corpus: str, name: str, change: Callable[[Session, EntitySet], int | None]) -> Json:
    with writing() as session:
        record = _find(session, corpus, name)
        number = once(session, lambda: str(change(session, record) or ""))
    return _describe(corpus, name) | {"change": int(number) if number else None}


def _describe(corpus: str, name: str) -> Json:
    with reading() as session:
        record = _find(session, corpus, name)
        judged = judged_terms(session, record)
        model = current_model(session, record.corpus_id, allow_preliminary=True)
        label = model and model_label(session, model)
    missing = []
    if model:
        phrases = [entry["term"] for entry in judged.entries.values()]
        missing = unmatched(load_part(model, TEXT), load_part(model, WORDS), load_part(model, TERMS), phrases)
    return {
        **{field: getattr(record, field) for field in SetSummarySchema().fields},
        "members": judged.terms(ACCEPT),
        "rejected": judged.terms(REJECT),
        "undecided": judged.terms(UNDECIDED),
        "weights": judged.weights(),
        "merged": [
            {"label": member["term"], "terms": member["aliases"], "code": member["code"]}
            for member in judged.members()
            if member["aliases"] or member["code"]
        ],
        "rounds": judged.rounds(),
        "unmatched": missing,
        "model": label,
    }


def _describe_change(change: SetChange) -> Json:
    verdicts = Counter((edit or {}).get("verdict") for edit in change.edits.values())
    return {
        "number": change.number,
        "kind": change.kind,
        "by": change.author,
        "round": change.round,
        "undone": change.undone_in is not None,
        "accepted": verdicts[ACCEPT],
        "rejected": verdicts[REJECT],
        "undecided": verdicts[UNDECIDED],
        "other": verdicts[None],
        "terms": [(edit or {}).get("term", key) for key, edit in islice(change.edits.items(), _SHOWN_TERMS)],
        "created_at": change.created_at,
    }
