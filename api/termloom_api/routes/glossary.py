from collections.abc import Callable

import numpy as np
from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading, writing
from termloom_api.downloads import DOWNLOAD
from termloom_api.finding import load_part
from termloom_api.glossaries import describe_glossary, judging_terms, served_glossary
from termloom_api.judging import add_log_routes, change_once, find_log
from termloom_api.paging import page_by_offset
from termloom_api.publishing import imprint_of, send, with_stable_ids
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.export.glossary import export_table, published_concepts
from termloom_services.export.skos import skos_export
from termloom_services.parts import TEXT
from termloom_services.results.glossary import with_examples
from termloom_shared.judgements.glossary import GlossaryLog
from termloom_shared.judgements.taxonomy import node_of, sets_of
from termloom_shared.plain import Json
from termloom_shared.schemas.glossary import (
    ChangedGlossarySchema,
    ConceptFilter,
    ConceptQuery,
    GlossaryConceptSchema,
    GlossaryExportQuery,
    GlossaryJudgements,
    GlossaryProposalSchema,
    GlossarySchema,
    ProposalQuery,
    versioned_page,
)

blueprint = Blueprint("glossary", __name__)


@blueprint.get("/corpora/<corpus>/glossary")
@blueprint.response(200, GlossarySchema)
def get_glossary(corpus: str) -> Json:
    """Show how much of the glossary people have judged"""
    return describe_glossary(corpus)


@blueprint.delete("/corpora/<corpus>/glossary")
@blueprint.response(204)
def erase_glossary(corpus: str) -> None:
    """Erase the glossary's judgements and their history"""
    with writing() as session:
        log = find_log(session, GlossaryLog, corpus, "")
        log.erase()
        backends().ledger.request_cleanup(session, log.owner.corpus_id)


@blueprint.get("/corpora/<corpus>/glossary/concepts")
@blueprint.arguments(ConceptQuery, location="query")
@blueprint.response(200, versioned_page(GlossaryConceptSchema))
def list_concepts(query: Json, corpus: str) -> Json:
    """List the glossary's concepts, best first"""
    paging, term = {name: query.pop(name) for name in ("limit", "cursor")}, query.pop("term", None)
    served = served_glossary(corpus, caught_up=not paging["cursor"])
    glossary, rows = served.glossary, served.select(query)
    if term:
        named = glossary.rows_of(load_part(served.model.record, WORDS), [term])
        rows = np.intersect1d(named, rows) if query else named[named >= 0]
    found = page_by_offset(
        len(rows), paging, lambda part: glossary.describe(rows[part]), served.record.artifact_id
    )
    return served.model.answer(found | {"total": len(rows)})


@blueprint.get("/corpora/<corpus>/glossary/proposals")
@blueprint.arguments(ProposalQuery, location="query")
@blueprint.response(200, versioned_page(GlossaryProposalSchema))
def propose_concepts(query: Json, corpus: str) -> Json:
    """List the concepts most worth judging, with examples"""
    served = served_glossary(corpus)
    rows, model = served.glossary.questions, served.model.record
    concepts = list(served.glossary.describe(rows[: query["limit"]]))
    items = with_examples(load_part(model, TEXT), load_part(model, WORDS), load_part(model, TERMS), concepts)
    return served.model.answer({"items": items, "next": None, "total": len(rows)})


@blueprint.post("/corpora/<corpus>/glossary/judgements")
@blueprint.arguments(GlossaryJudgements)
@blueprint.response(200, ChangedGlossarySchema)
def judge_concepts(body: Json, corpus: str) -> Json:
    """Accept, reject, add or describe terms, or forget what was said of them"""
    return _change(judging_terms(corpus, body), corpus)


@blueprint.get("/corpora/<corpus>/glossary/export")
@blueprint.arguments(GlossaryExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_glossary(query: Json, corpus: str) -> Response:
    """Export the glossary; the header X-Left-Out counts the concepts that a SKOS file lacks as not sure"""
    served, format = served_glossary(corpus, fresh=True), query["format"]
    rows = served.select({name: query[name] for name in ConceptFilter().fields if name in query})
    name, corpus_id = f"{corpus}-{served.record.name}", served.record.corpus_id
    if format != "skos":
        return send(export_table(served.glossary.describe(rows), format), name)
    kept = rows if "min_score" in query else served.glossary.sure(rows)
    with reading() as session:
        sets = [node_of(one, [], []) for one in sets_of(session, corpus_id)]
    concepts = with_stable_ids(corpus_id, published_concepts(served.glossary.describe(kept), sets))
    imprint = imprint_of(query, f"Glossary of {corpus}", corpus, "glossary")
    return send(
        skos_export(concepts, served.model.corpus.language or "und", imprint, len(rows) - len(kept)), name
    )


def _change(change: Callable[[GlossaryLog], int | None], corpus: str) -> Json:
    return change_once(GlossaryLog, corpus, "", change) | describe_glossary(corpus)


add_log_routes(
    blueprint,
    "/corpora/<corpus>/glossary",
    GlossaryLog,
    make_change=_change,
    answering=blueprint.response(200, ChangedGlossarySchema),
    describe=describe_glossary,
    schema=GlossarySchema,
)
