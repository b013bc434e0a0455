"""Looking words up in a thesaurus, and judging its pairs."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from termloom_api.blueprint import Blueprint
from termloom_api.context import reading
from termloom_api.finding import load_artifact, load_part
from termloom_api.freshness import described_result, served_model
from termloom_api.judging import add_log_routes, change_once
from termloom_api.paging import page_by_offset
from termloom_api.sets import served_set
from termloom_api.thesauri import open_tables, open_thesaurus, served_thesaurus, stored_judgements
from termloom_services.corpus.words import WORDS
from termloom_services.export.rule_reasons import explain_item, explain_pairs
from termloom_services.parts import TEXT
from termloom_services.results.members import phrases_of
from termloom_services.results.pair_questions import pair_questions, with_examples
from termloom_services.results.thesaurus import ThesaurusTables
from termloom_services.results.word_list import WordList
from termloom_shared.judgements.thesauri import ThesaurusLog, named_pairs
from termloom_shared.plain import Json
from termloom_shared.records.resources import WORD_LIST, find_resource
from termloom_shared.records.thesauri import (
    find_thesaurus,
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
    PairQuestionQuery,
    PairQuestions,
    ThesaurusEntry,
    ThesaurusSchema,
)
from termloom_shared.spelling import fold

blueprint = Blueprint("thesaurus entries", __name__)


@blueprint.get("/corpora/<corpus>/thesauri/<name>/lookup")
@blueprint.arguments(LookupQuery, location="query")
@blueprint.response(200, LookupSchema)
def look_up_word(query: Json, corpus: str, name: str) -> Json:
    """Look up any word of the corpus, in any of its forms"""
    source, word, within = served_thesaurus(corpus, name), query["word"], None
    record, edited = source.record, open_thesaurus(source.record)
    if "word_list" in query:
        with reading() as session:
            word_list = find_resource(session, record.corpus_id, WORD_LIST, query["word_list"])
        within = _listed_rows(record.artifact_id, word_list.artifact_id)
    entries = edited.lookup(word, query["limit"], within)
    nearest = [] if entries else edited.thesaurus.words.spelled_like(word)
    stop_words = frozenset(edited.thesaurus.stop_words)
    for entry in entries:
        for item in (item for item in entry["related"] if item["type"] == "synonym"):
            item["why"] = explain_item(entry["headword"], item, stop_words)["why"]
    return {
        "word": word,
        "rejected": edited.rejected(word),
        **({"pair": explain_pairs(edited, [(word, query["term"])])[0]} if "term" in query else {}),
        **source.answer({"entries": entries, "nearest": nearest}),
    }


@blueprint.get("/corpora/<corpus>/thesauri/<name>/entries")
@blueprint.arguments(EntryQuery, location="query")
@blueprint.response(200, page_of(ThesaurusEntry, computed=True))
def list_entries(query: Json, corpus: str, name: str) -> Json:
    """List the generated entries, commonest first, with their edits"""
    source = served_thesaurus(corpus, name)
    edited = open_thesaurus(source.record)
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
    pairs, edited = named_pairs(body), open_thesaurus(served_thesaurus(corpus, name).record)
    words = edited.thesaurus.words
    # Two of the corpus's words may be a suggestion, however they were typed.
    bases = dict(zip(pairs, words.base_pairs(pairs, any_case=words.known_pairs(pairs)), strict=True))
    items = zip(bases.values(), edited.suggestions(list(bases.values())), strict=True)
    types = {pair: item["type"] for pair, item in items if item}
    return _change(lambda log: log.judge(body, bases, types), corpus, name)


@blueprint.get("/corpora/<corpus>/thesauri/<name>/judgements")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(200, page_of(PairJudgementSchema))
def list_pair_judgements(query: Json, corpus: str, name: str) -> Json:
    """List judgements, oldest first"""
    record = served_thesaurus(corpus, name).record
    # They outlive its entries, as when the last document is deleted.
    words, judged = open_tables(record).words if record.artifact_id else None, stored_judgements(record.id)
    if "headword" in query:
        bases = words.base_forms([query["headword"]]) if words else []
        wanted = set(map(fold, [query["headword"], *bases]))
        judged = [one for one in judged if wanted & {fold(one["headword"]), fold(one["term"])}]

    def describe(one: Json) -> Json:
        return one | {"in_corpus": bool(words and words.known_pairs([(one["headword"], one["term"])]))}

    return page_by_offset(len(judged), query, lambda some: map(describe, judged[some]), judged)


@blueprint.get("/corpora/<corpus>/thesauri/<name>/questions")
@blueprint.arguments(PairQuestionQuery, location="query")
@blueprint.response(200, PairQuestions)
def list_pair_questions(query: Json, corpus: str, name: str) -> Json:
    """List the likeliest synonyms that are neither sure nor judged"""
    source = served_thesaurus(corpus, name)
    edited, about = open_thesaurus(source.record), None
    if "set" in query:
        about = edited.thesaurus.words.holds(phrases_of(served_set(corpus, query["set"], True).members))
    items = list(islice(pair_questions(edited, about), query["limit"]))
    answer = source.answer({"items": items})
    if source.record.needs_model:
        model = served_model(corpus)
        parts = load_part(model.record, TEXT), load_part(model.record, WORDS)
        answer |= model.deletions.left_out_of({"items": with_examples(answer["items"], *parts)})
    return answer


@lru_cache(32)
def _listed_rows(thesaurus_artifact: str, list_artifact: str) -> np.ndarray:
    words = load_artifact(WordList, list_artifact).words.to_pylist()
    return load_artifact(ThesaurusTables, thesaurus_artifact).words.holds(words)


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
