from dataclasses import replace

from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.concepts import Linked
from termloom_api.context import reading
from termloom_api.downloads import DOWNLOAD
from termloom_api.finding import load_part
from termloom_api.paging import page_by_offset
from termloom_api.publishing import imprint_of, send, with_stable_ids
from termloom_api.set_mentions import names_of
from termloom_api.sets import ServedSet, served_set
from termloom_services.corpus.words import WORDS
from termloom_services.export.concept_scheme import SchemeBuilder
from termloom_services.export.sets import export_members, member_rules
from termloom_services.export.skos import skos_export
from termloom_services.export.synonyms import RULE_FORMATS, rules_export
from termloom_services.languages.language import get_language
from termloom_services.parts import TEXT
from termloom_services.results.members import with_usage
from termloom_shared.judgements.taxonomy import accepted_members, node_of, sets_of
from termloom_shared.plain import Json, SetNode
from termloom_shared.schemas.common import PageQuery, page_of
from termloom_shared.schemas.sets import (
    MemberSchema,
    SetExportQuery,
)

blueprint = Blueprint("set exports", __name__)


@blueprint.get("/corpora/<corpus>/sets/<name>/members")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_of(MemberSchema, from_model=True))
def list_members(query: Json, corpus: str, name: str) -> Json:
    """List a set's members, oldest first"""
    found = served_set(corpus, name)
    members = found.members
    page = page_by_offset(
        len(members), query, lambda part: _with_usage(members[part], found), names_of(members)
    )
    return page | found.model.labels


@blueprint.get("/corpora/<corpus>/sets/<name>/export")
@blueprint.arguments(SetExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_members(query: Json, corpus: str, name: str) -> Response:
    """Export a set's members"""
    found, format = served_set(corpus, name, fresh=True), query["format"]
    imprint = imprint_of(query, f"Set {name} of {corpus}", corpus, "sets")
    language = found.model.corpus.language or "und"
    if format == "skos":
        scheme = SchemeBuilder()
        scheme.add_sets(_branch(found, query["accepted"]))
        concepts = with_stable_ids(found.model.corpus.id, scheme.concepts())
        left_out = len(found.members) - len(accepted_members(found.members))
        return send(skos_export(concepts, language, imprint, left_out), name)
    members = accepted_members(found.merged(Linked.NEVER)) if query["accepted"] else found.members
    if format not in RULE_FORMATS:
        return send(export_members(name, _with_usage(members, found), format), name)
    stop_words = get_language(language).stop_words
    rules = member_rules(members if query["accepted"] else found.merged(Linked.SEARCHABLE), stop_words)
    left_out = len(member_rules(found.members, ()).pairs) - len(rules.pairs)
    return send(rules_export(replace(rules, left_out=max(0, left_out)), format, imprint.title), name)


def _branch(found: ServedSet, accepted: bool) -> list[SetNode]:
    """The set and those under it with their members, and those above it without."""
    top, corpus = found.log.owner, found.model.corpus
    with reading() as session:
        records = {one.name: one for one in sets_of(session, corpus.id)}
    below, nodes, above = [found], [], top.broader
    for one in below:
        record = one.log.owner
        members = accepted_members(one.merged(Linked.NEVER) if accepted else one.members)
        nodes.append(node_of(record, _with_usage(members, one), []))
        narrower = sorted(name for name, other in records.items() if other.broader == record.name)
        below += (served_set(corpus.name or "", name) for name in narrower)
        records.pop(record.name, None)
    while above in records:
        nodes.append(node_of(record := records.pop(above), [], []))
        above = record.broader
    return nodes


def _with_usage(members: list[Json], found: ServedSet) -> list[Json]:
    if (model := found.model.record) is None:
        return [member | {"forms": [], "count": None} for member in members]
    return with_usage(
        load_part(model, TEXT), load_part(model, WORDS), members, found.model.deletions.documents
    )
