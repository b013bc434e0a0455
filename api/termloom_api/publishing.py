"""Exports that remember: concepts keep their IRIs, and search rules say what has changed."""

from collections.abc import Sequence
from urllib.parse import quote

from flask import Response

from termloom_api.context import backends, reading
from termloom_api.downloads import download
from termloom_services.export.concept_ids import PublishedIds, stable_ids
from termloom_services.export.files import Export
from termloom_services.export.skos import SchemeHeader
from termloom_services.results.concepts import Concept
from termloom_shared.database import now
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.publications import ConceptIds, RuleExport
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_shared.spelling import fold


def imprint_of(given: Json, title: str, *path: str) -> SchemeHeader:
    base = given.get("base", f"urn:termloom:{':'.join(map(quote, path))}:")
    return SchemeHeader(given.get("title", title), base, given.get("licence"), given.get("sources", ()))


def send(export: Export, name: str) -> Response:
    response = download(export.chunks, f"{name}.{export.suffix}", export.media_type)
    response.headers["X-Left-Out"] = str(export.left_out)
    return response


def with_stable_ids(corpus_id: str, concepts: Sequence[Concept]) -> list[Concept]:
    """Stores the ids before anybody sees them. If another export was quicker, it starts over."""
    while True:
        with reading() as session:
            before = _published(session.get(ConceptIds, corpus_id))
        renamed, after = stable_ids(concepts, before)
        if after == before or backends().is_disk_full():
            return renamed
        with backends().database.write(corpus_id) as session:
            if _published(session.get(ConceptIds, corpus_id)) == before:
                if session.get(CorpusRecord, corpus_id):
                    session.merge(ConceptIds(corpus_id=corpus_id, **vars(after)))
                return renamed


def rule_selection(query: Json) -> str:
    return "accepted" if query["accepted"] else f"min_score={query.get('min_score')}"


def note_rules(
    corpus: CorpusRecord, thesaurus_id: str, selection: str, pairs: Sequence[Sequence[str]]
) -> dict[str, str]:
    """Gives the headers that count the changes. A full disk still serves the file, but remembers nothing."""
    with reading() as session:
        last = session.get(RuleExport, (thesaurus_id, selection))
    new = {_rule_key(pair): list(pair) for pair in pairs}
    old = list(last.rules if last else ())
    known = set(map(_rule_key, old))
    added = [pair for key, pair in new.items() if key not in known]
    removed = [pair for pair in old if _rule_key(pair) not in new]
    if not backends().is_disk_full():
        with backends().database.write(corpus.id) as session:
            current = session.get(CorpusRecord, corpus.id)
            # A purge that has run meanwhile would never see these rules.
            if (
                current
                and current.purge_revision == corpus.purged_revision
                and session.get(ThesaurusRecord, thesaurus_id)
            ):
                lists = {"rules": list(new.values()), "added": added, "removed": removed}
                times = {"exported_at": now(session), "compared_with": last and last.exported_at}
                session.merge(RuleExport(thesaurus_id=thesaurus_id, selection=selection, **lists, **times))
    return {"X-Rules-Added": str(len(added)), "X-Rules-Removed": str(len(removed))} if last else {}


def _rule_key(pair: Sequence[str | None]) -> frozenset[str]:
    return frozenset(fold(word or "") for word in pair)


def _published(record: ConceptIds | None) -> PublishedIds:
    return PublishedIds(record.by_label, record.by_name) if record else PublishedIds({}, {})
