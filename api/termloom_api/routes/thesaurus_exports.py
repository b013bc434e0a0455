"""Exporting a thesaurus, and what has changed in its search rules."""

from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends
from termloom_api.deletions import Deletions
from termloom_api.downloads import DOWNLOAD
from termloom_api.paging import page_by_offset
from termloom_api.publishing import imprint_of, note_rules, rule_selection, send, with_stable_ids
from termloom_api.thesauri import open_thesaurus, served_thesaurus
from termloom_services.export.alt_scheme import entry_concepts
from termloom_services.export.rule_reasons import DELETED, explain_pairs, explain_removal
from termloom_services.export.skos import skos_export
from termloom_services.export.synonyms import RULE_FORMATS, rules_export
from termloom_services.export.thesaurus import ThesaurusExport
from termloom_shared.errors import NotFound
from termloom_shared.judgements.glossary import GlossaryLog
from termloom_shared.judgements.taxonomy import set_nodes
from termloom_shared.plain import Json
from termloom_shared.records.glossaries import glossary_of
from termloom_shared.records.publications import RuleExport
from termloom_shared.schemas.thesauri import RuleChangePage, RuleChangeQuery, ThesaurusExportQuery

blueprint = Blueprint("thesaurus exports", __name__)


@blueprint.get("/corpora/<corpus>/thesauri/<name>/export")
@blueprint.arguments(ThesaurusExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_thesaurus(query: Json, corpus: str, name: str) -> Response:
    """Export a thesaurus; the header X-Left-Out counts the pairs that the file does not hold"""
    source, format = served_thesaurus(corpus, name, fresh=True), query["format"]
    record = source.record
    imprint = imprint_of(record.options | query, f"Thesaurus {name} of {corpus}", corpus, name)
    export = ThesaurusExport(open_thesaurus(record), query.get("min_score"), query["accepted"])
    if format in RULE_FORMATS:
        rules = export.rules()
        response = send(rules_export(rules, format, imprint.title), name)
        response.headers.update(note_rules(source.corpus, record.id, rule_selection(query), rules.pairs))
        return response
    if format != "skos":
        return send(export.file(format, imprint), name)
    about = export.edited.thesaurus.language, export.with_sources(imprint)
    if export.edited.is_alt:
        return send(skos_export(entry_concepts(export.entries()), *about, with_tops=False), name)
    with backends().database.snapshot() as session:
        glossary = GlossaryLog(session, glossary_of(session, record.corpus_id)).statements()
        sets = set_nodes(session, record.corpus_id)
    scheme = export.scheme(sets, glossary)
    return send(
        skos_export(with_stable_ids(record.corpus_id, scheme.concepts()), *about, scheme.left_out), name
    )


@blueprint.get("/corpora/<corpus>/thesauri/<name>/rule-changes")
@blueprint.arguments(RuleChangeQuery, location="query")
@blueprint.response(200, RuleChangePage)
def list_rule_changes(query: Json, corpus: str, name: str) -> Json:
    """List the rules that went and came with the last export for a search engine, and why"""
    source = served_thesaurus(corpus, name)
    with backends().database.snapshot() as session:
        last = session.get(RuleExport, (source.record.id, rule_selection(query)))
        deletions = Deletions.still_stored(session, source.corpus)
    if last is None:
        raise NotFound("not_exported", f"Thesaurus {name} has no such export yet. Export it as solr first.")
    changes = [*(("removed", pair) for pair in last.removed), *(("added", pair) for pair in last.added)]

    def describe(some: slice) -> list[Json]:
        lost = {None, *deletions.lost(word for _, pair in changes[some] for word in pair if word)}
        whole = [(pair[0], pair[1]) for _, pair in changes[some] if lost.isdisjoint(pair)]
        reasons = iter(explain_pairs(open_thesaurus(source.record), whole))
        found = (
            (change, next(reasons) if lost.isdisjoint(pair) else DELETED) for change, pair in changes[some]
        )
        return [
            (explain_removal(reason, query["accepted"]) if change == "removed" else reason)
            | {"change": change}
            for change, reason in found
        ]

    times = {"exported_at": last.exported_at, "compared_with": last.compared_with}
    return page_by_offset(len(changes), query, describe, last.exported_at) | times
