from functools import partial

from flask import g
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading, writing
from termloom_api.finding import checked_name, corpus_named, find_corpus
from termloom_api.idempotency import once
from termloom_api.paging import page
from termloom_services.reading.masking import Mask
from termloom_shared.choices import check_analyzer, check_language
from termloom_shared.cleanup import retire_corpus
from termloom_shared.errors import Conflict
from termloom_shared.masking import last_masking, set_masks
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, Shard, ShardState, inputs_moved
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.corpora import CorpusSchema, CorpusSettings, NewCorpus
from termloom_shared.staleness import Inputs

blueprint = Blueprint("corpora", __name__)


@blueprint.post("/corpora")
@blueprint.arguments(NewCorpus)
@blueprint.response(201, CorpusSchema)
def create_corpus(body: Json) -> Json:
    """Create a corpus"""
    _check_choices(body)
    with writing(corpus=body["name"]) as session:
        once(session, lambda: _create(session, body).id)
        return _describe(session, find_corpus(session, body["name"]))


@blueprint.put("/corpora/<corpus>")
@blueprint.arguments(CorpusSettings)
@blueprint.response(200, CorpusSchema)
def put_corpus(body: Json, corpus: str) -> Json:
    """Create a corpus unless it exists; its documents and judgements stay, under any new mask"""
    _check_choices(body)
    with writing() as session:
        record = corpus_named(session, corpus) or _create(session, {"name": checked_name(corpus)})
        for setting, value in body.items():
            if value is not None and value != getattr(record, setting):
                _refuse_if_pinned(record, setting)
                setattr(record, setting, value)
                inputs_moved(session, record.id)
        set_masks(session, backends().ledger, record, record.mask, record.mask_patterns)
        return _describe(session, record)


@blueprint.get("/corpora")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(CorpusSchema))
def list_corpora(query: Json) -> Json:
    """List corpora by name"""
    with reading() as session:
        corpora = select(CorpusRecord).where(
            CorpusRecord.workspace == g.workspace, CorpusRecord.name.is_not(None)
        )
        return page(session, corpora, CorpusRecord.name, query, partial(_describe, session))


@blueprint.get("/corpora/<corpus>")
@blueprint.response(200, CorpusSchema)
def read_corpus(corpus: str) -> Json:
    """Read a corpus"""
    with reading() as session:
        return _describe(session, find_corpus(session, corpus))


@blueprint.delete("/corpora/<corpus>")
@blueprint.response(204)
def delete_corpus(corpus: str) -> None:
    """Delete a corpus with its documents, models, jobs and judgements"""
    with writing() as session:
        retire_corpus(session, backends().ledger, find_corpus(session, corpus))


def _check_choices(settings: Json) -> None:
    Mask((), settings.get("mask_patterns", ()))
    if language := settings.get("language"):
        check_language(language)
    if analyzer := settings.get("analyzer"):
        check_analyzer(analyzer, backends().broker.announced_analyzers())


def _create(session: Session, body: Json) -> CorpusRecord:
    if corpus_named(session, body["name"]):
        raise Conflict(
            "corpus_exists", f"A corpus named {body['name']!r} exists. Use it, or choose another name."
        )
    corpus = CorpusRecord(workspace=g.workspace, **body)
    session.add(corpus)
    session.flush()
    set_masks(session, backends().ledger, corpus, corpus.mask, corpus.mask_patterns)
    return corpus


def _refuse_if_pinned(corpus: CorpusRecord, setting: str) -> None:
    if corpus.analyzer_pin and setting in ("language", "analyzer"):
        raise Conflict(
            "corpus_pinned",
            f"Corpus {corpus.name} has been analysed with {setting} {getattr(corpus, setting)}, "
            "which cannot change. Create another corpus, or delete this one.",
        )


def _describe(session: Session, corpus: CorpusRecord) -> Json:
    live = (Shard.corpus_id == corpus.id, Shard.state == ShardState.LIVE)
    inputs = Inputs(session, corpus.id)
    masking = None if corpus.is_masked else last_masking(session, corpus)
    return {
        **{column: getattr(corpus, column) for column in CorpusRecord.__table__.columns.keys()},  # noqa: SIM118
        "documents": session.scalar(select(func.sum(Shard.live_rows)).where(*live)) or 0,
        "masking": masking and masking.id,
        # It may be a hash of the files' names, by which a reader could test a guess.
        "stamp": None if corpus.masks and g.role == "read" else corpus.stamp,
        "model": inputs.model,
        "up_to_date": inputs.is_up_to_date,
        "stale": inputs.model_causes,
    }
