"""Looking words up in a thesaurus, judging its pairs and exporting it."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
from flask import Response

from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading
from termloom_api.downloads import DOWNLOAD, download
from termloom_api.finding import load_artifact
from termloom_api.freshness import Served, described_result, served_result
from termloom_api.judging import add_log_routes, change_once
from termloom_api.paging import page_by_offset
from termloom_services.export.thesaurus import ThesaurusMetadata, export_thesaurus
from termloom_services.results.edited_thesaurus import Edit, EditedThesaurus
from termloom_services.results.thesaurus import ThesaurusTables
from termloom_services.results.word_list import WordList
from termloom_shared.judgements.log import REJECT
from termloom_shared.judgements.thesauri import ADD, ThesaurusLog, named_pairs
from termloom_shared.plain import Json
from termloom_shared.records.resources import WORD_LIST, find_resource
from termloom_shared.records.thesauri import (
    ThesaurusRecord,
    find_thesaurus,
    generated_artifact,
)
from termloom_shared.schemas.common import page_of
from termloom_shared.schemas.thesauri import (
    ChangedThesaurusSchema,
    EntryQuery,
    LookupQuery,
    LookupSchema,
    PairJudgements,
    PairJudgementSchema,
    PairQuery,
    ThesaurusEntry,
    ThesaurusExportQuery,
    ThesaurusSchema,
)
from termloom_shared.spelling import fold

blueprint = Blueprint("thesaurus entries", __name__)


@blueprint.get("/corpora/<corpus>/thesauri/<name>/lookup")
@blueprint.arguments(LookupQuery, location="query")
@blueprint.response(200, LookupSchema)
def look_up_word(query: Json, corpus: str, name: str) -> Json:
    """Look up any word of the corpus, in any of its forms"""
    source, word, within = _find(corpus, name), query["word"], None
    record, edited = source.record, _open(source.record)
    if "word_list" in query:
        with reading() as session:
            word_list = find_resource(session, record.corpus_id, WORD_LIST, query["word_list"])
        within = _listed_rows(record.artifact_id, word_list.artifact_id)
    entries = edited.lookup(word, query["limit"], within)
    nearest = [] if entries else edited.thesaurus.words.spelled_like(word)
    return {
        "word": word,
        "rejected": edited.rejected(word),
        **source.answer({"entries": entries, "nearest": nearest}),
    }


@blueprint.get("/corpora/<corpus>/thesauri/<name>/entries")
@blueprint.arguments(EntryQuery, location="query")
@blueprint.response(200, page_of(ThesaurusEntry, computed=True))
def list_entries(query: Json, corpus: str, name: str) -> Json:
    """List the generated entries, commonest first, with their edits"""
    source = _find(corpus, name)
    edited = _open(source.record)
    rows = edited.thesaurus.headwords(query["prefix"])
    return source.answer(
        page_by_offset(
            len(rows), query, lambda some: edited.entries_at(rows[some]), source.record.artifact_id
        )
    )


@blueprint.post("/corpora/<corpus>/thesauri/<name>/judgements")
@blueprint.arguments(PairJudgements)
@blueprint.response(200, ChangedThesaurusSchema)
def judge_pairs(body: Json, corpus: str, name: str) -> Json:
    """Accept, reject or add pairs, or forget what was said of them"""
    pairs, words = named_pairs(body), _open(_find(corpus, name).record).thesaurus.words
    # Two of the corpus's words may be a suggestion, however they were typed.
    bases = dict(zip(pairs, words.base_pairs(pairs, any_case=words.known_pairs(pairs)), strict=True))
    return _change(lambda log: log.judge(body, bases), corpus, name)


@blueprint.get("/corpora/<corpus>/thesauri/<name>/judgements")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(200, page_of(PairJudgementSchema))
def list_pair_judgements(query: Json, corpus: str, name: str) -> Json:
    """List judgements, oldest first"""
    record = _find(corpus, name).record
    # They outlive its entries, as when the last document is deleted.
    words, judged = _open(record).thesaurus.words if record.artifact_id else None, _judgements(record.id)
    if "headword" in query:
        bases = words.base_forms([query["headword"]]) if words else []
        wanted = set(map(fold, [query["headword"], *bases]))
        judged = [one for one in judged if wanted & {fold(one["headword"]), fold(one["term"])}]

    def describe(one: Json) -> Json:
        return one | {"in_corpus": bool(words and words.known_pairs([(one["headword"], one["term"])]))}

    return page_by_offset(len(judged), query, lambda some: map(describe, judged[some]), judged)


@blueprint.get("/corpora/<corpus>/thesauri/<name>/export")
@blueprint.arguments(ThesaurusExportQuery, location="query")
@blueprint.doc(**DOWNLOAD)
def download_thesaurus(query: Json, corpus: str, name: str) -> Response:
    """Export a thesaurus; the header X-Left-Out counts the pairs that the file does not hold"""
    record = _find(corpus, name, fresh=True).record
    given = {**record.options, **query}
    metadata = ThesaurusMetadata(
        title=given.get("title", f"Thesaurus {name} of {corpus}"),
        base=given.get("base", f"urn:termloom:{quote(corpus)}:{quote(name)}:"),
        licence=given.get("licence"),
        sources=given.get("sources", ()),
    )
    export = export_thesaurus(_open(record), query["format"], metadata, query.get("min_score"))
    response = download(export.chunks, f"{name}.{export.suffix}", export.media_type)
    response.headers["X-Left-Out"] = str(export.left_out)
    return response


def _find(corpus: str, name: str, fresh: bool = False) -> Served[ThesaurusRecord]:
    return served_result(corpus, partial(find_thesaurus, name=name), fresh)


def _open(record: ThesaurusRecord) -> EditedThesaurus:
    return backends().open(generated_artifact(record), _edited, (record.id, record.version))


def _edited(version: tuple[str, int], folder: Path) -> EditedThesaurus:
    edits = [
        Edit(
            one["headword"],
            one["term"],
            one["verdict"] != REJECT,
            one["type"],
            one["verdict"] == ADD,
            "any_case" in one,
        )
        for one in _judgements(version[0])
    ]
    return EditedThesaurus(load_artifact(ThesaurusTables, folder.name), edits)


@lru_cache(32)
def _listed_rows(thesaurus_artifact: str, list_artifact: str) -> np.ndarray:
    words = load_artifact(WordList, list_artifact).words.to_pylist()
    return load_artifact(ThesaurusTables, thesaurus_artifact).words.holds(words)


def _judgements(thesaurus_id: str) -> list[Json]:
    with reading() as session:
        record = session.get(ThesaurusRecord, thesaurus_id)
        return list(ThesaurusLog(session, record).states().values()) if record else []


def _change(change: Callable[[ThesaurusLog], int | None], corpus: str, name: str) -> Json:
    return change_once(ThesaurusLog, corpus, name, change) | _describe(corpus, name)


def _describe(corpus: str, name: str) -> Json:
    return described_result(corpus, partial(find_thesaurus, name=name))


add_log_routes(
    blueprint,
    "/corpora/<corpus>/thesauri/<name>",
    ThesaurusLog,
    make_change=_change,
    answering=blueprint.response(200, ChangedThesaurusSchema),
    describe=_describe,
    schema=ThesaurusSchema,
)
