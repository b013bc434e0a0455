"""Creating, listing, deleting and evaluating thesauri."""

from functools import partial

from marshmallow import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.blueprint import Blueprint
from termloom_api.context import writing
from termloom_api.finding import checked_name, find_corpus
from termloom_api.freshness import described_result, described_results
from termloom_api.idempotency import once
from termloom_api.jobs import submit
from termloom_api.overtaking import delete_result
from termloom_api.paging import page
from termloom_api.receiving import FILE_BODY, submit_upload
from termloom_shared.errors import Conflict, InvalidInput
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import ThesaurusEvaluationParams, ThesaurusParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, require_model
from termloom_shared.records.resources import find_resource
from termloom_shared.records.thesauri import (
    ThesaurusRecord,
    find_thesaurus,
)
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.thesauri import (
    NewThesaurus,
    ThesaurusEvaluationQuery,
    ThesaurusOptions,
    ThesaurusSchema,
)

blueprint = Blueprint("thesauri", __name__)


@blueprint.post("/corpora/<corpus>/thesauri")
@blueprint.arguments(NewThesaurus)
@blueprint.job
def create_thesaurus(body: Json, corpus: str) -> str:
    """Generate a thesaurus"""
    return _generate(corpus, body.pop("name"), body, replace=False)


@blueprint.put("/corpora/<corpus>/thesauri/<name>")
@blueprint.arguments(ThesaurusOptions)
@blueprint.job
def put_thesaurus(body: Json, corpus: str, name: str) -> str:
    """Generate or regenerate a thesaurus; its judgements stay"""
    return _generate(corpus, checked_name(name), body, replace=True)


@blueprint.get("/corpora/<corpus>/thesauri")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(ThesaurusSchema))
def list_thesauri(query: Json, corpus: str) -> Json:
    """List thesauri by name"""
    return described_results(
        corpus,
        lambda session, corpus_id: page(
            session, select(ThesaurusRecord).filter_by(corpus_id=corpus_id), ThesaurusRecord.name, query
        ),
    )


@blueprint.get("/corpora/<corpus>/thesauri/<name>")
@blueprint.response(200, ThesaurusSchema)
def read_thesaurus(corpus: str, name: str) -> Json:
    """Describe a thesaurus"""
    return described_result(corpus, partial(find_thesaurus, name=name))


@blueprint.delete("/corpora/<corpus>/thesauri/<name>")
@blueprint.response(204)
def delete_thesaurus(corpus: str, name: str) -> None:
    """Delete a thesaurus with its judgements"""
    delete_result(corpus, name, ThesaurusRecord, find_thesaurus)


@blueprint.post("/corpora/<corpus>/thesauri/<name>/evaluations")
@blueprint.arguments(ThesaurusEvaluationQuery, location="query")
@blueprint.doc(**FILE_BODY)
@blueprint.job
def evaluate_thesaurus(query: Json, corpus: str, name: str) -> str:
    """Score a thesaurus against the reference in the body, which is not kept"""

    def order(session: Session, record: CorpusRecord, upload: str) -> Order:
        stored = find_thesaurus(session, record.id, name).options
        runs = [
            (option, _varied(stored, option, value)) for option, values in sweep.items() for value in values
        ]
        models = {_model_for(session, record, options) for _, options in runs} - {None}
        params = ThesaurusEvaluationParams(name=name, upload=upload, runs=runs, plots=query["plots"])
        return Order(params, model_id=next(iter(models), None))

    sweep = query.get("sweep", {})
    return submit_upload(corpus, query.get("filename", "reference"), order)


def _generate(corpus: str, name: str, options: Json, replace: bool) -> str:
    with writing() as session:
        record = find_corpus(session, corpus)

        def create() -> str:
            if not replace and ThesaurusRecord.named(session, record.id, name):
                raise Conflict(
                    "thesaurus_exists", f"A thesaurus named {name!r} exists. Use PUT, or choose another name."
                )
            params = ThesaurusParams(name=name, options=options)
            model_id = _model_for(session, record, options)
            return submit(
                session, record, Order(params, lane=ThesaurusRecord.lane_for(name), model_id=model_id)
            )

        return once(session, create)


def _model_for(session: Session, corpus: CorpusRecord, options: Json) -> str | None:
    """Also checks that what the options name exists. Uploaded vectors need no model."""
    for kind, name in ThesaurusRecord.resources(options):
        find_resource(session, corpus.id, kind, name)
    return None if "vectors" in options else require_model(session, corpus).id


def _varied(options: Json, option: str, value: object) -> Json:
    try:
        return ThesaurusOptions().load({**options, option: value})
    except ValidationError as error:
        causes = "; ".join(
            f"{name}: {next(iter(said))}" for name, said in error.normalized_messages().items()
        )
        raise InvalidInput("invalid_request", f"sweep, with {option} = {value!r}: {causes}") from error
