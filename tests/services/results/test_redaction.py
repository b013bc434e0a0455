import random
from dataclasses import replace

import pyarrow.compute as pc
import pytest

from termloom_services.corpus.word_indexing import index_words
from termloom_services.results.redaction import Redaction
from tests.services.analysed import analysed


def part_of(model, part):
    return model[part.name == "words"]


def redaction_of(texts, deleted, language="en"):
    text = analysed(texts, language, "plain")
    return Redaction({2: deleted}, [(1, (text, index_words(text)))], part_of)


@pytest.mark.parametrize("seed", range(5))
def test_a_phrase_is_lost_if_only_deleted_documents_have_it(seed):
    chance, words = random.Random(seed), [first + second for first in "bdfg" for second in ("ak", "ol", "um")]
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 6))) for _ in range(8)]
    deleted = set(chance.sample(range(8), 3))
    phrases = {" ".join(chance.choices(words, k=chance.randint(1, 2))) for _ in range(300)}

    def is_lost(phrase):
        holders = {number for number, text in enumerate(texts) if f" {phrase} " in f" {text} "}
        return bool(holders) and holders <= deleted

    expected = {one for one in phrases if any(map(is_lost, [one, *one.split()]))}
    assert expected
    assert redaction_of(texts, list(map(str, deleted))).lost(phrases) == expected


def test_chinese_names_and_patterns_are_found_without_spaces():
    redaction = redaction_of(["张伟住在北京。", "李娜住在上海，她喜欢北京。"], ["0"], "zh")
    assert redaction.lost(["张伟", "北京", "X住在Y", "_住在北京"]) == {"张伟", "_住在北京"}


def test_an_answer_loses_only_the_items_that_quote_deleted_text():
    redaction = redaction_of(["Jane Roe has a list.", "Jane Doe met Tom Roe."], ["0"])
    kept = {
        "term": "Tom Roe",
        "kind": "list",
        "examples": [{"document": "1", "sentence": "Jane Doe met Tom Roe."}],
    }
    old = {"document": "0", "sentence": "Jane Roe has a list."}
    answer = {
        "items": [{"term": "Jane Roe"}, {**kept, "examples": [old, *kept["examples"]]}],
        "pairs": [["a", "Doe"]],
    }
    assert redaction.apply(answer, since=1) == {"items": [kept], "pairs": []}
    # The document came back, and a later result quotes the new one.
    assert redaction.apply({"items": [old]}, since=2) == {"items": [old]}


def test_without_the_words_of_the_old_model_only_what_the_new_one_has_is_kept():
    text = analysed(["Tom met Jane."], "en", "plain")
    redaction = Redaction({2: []}, [(1, None), (2, (text, index_words(text)))], part_of)
    answer = {"items": ["Tom", "Roe", {"document": "0", "sentence": "Jane met Tom."}]}
    assert redaction.apply(answer, since=1) == {"items": ["Tom"]}


def test_a_suggested_set_goes_with_the_seed_that_it_is_named_after():
    redaction = redaction_of(["Write to jane@example.com today.", "Tom met Ann."], ["0"])
    named = {"name": "jane-example-com", "seeds": ["jane@example.com", "Tom"]}
    other = {"name": "tom", "seeds": ["Tom", "jane@example.com"]}
    assert redaction.apply({"sets": [named, other]}, since=1) == {"sets": [{"name": "tom", "seeds": ["Tom"]}]}


def test_a_report_goes_with_the_document_that_it_names():
    reports = [{"source": source, "detail": "Roe"} for source in ("0", "0, page 2", "0.csv, row 1", "1")]
    assert redaction_of(["Roe", "Doe"], ["0"]).apply({"skipped": reports}, 1) == {"skipped": reports[2:]}


def test_a_phrase_with_a_hyphen_is_kept_if_the_rest_has_it():
    redaction = redaction_of(["The CD4- cells and TNF-alpha levels rose.", "TNF-alpha levels fell."], ["0"])
    assert redaction.lost(["TNF-alpha levels", "levels rose"]) == {"levels rose"}


def test_a_name_may_look_like_a_pattern():
    redaction = redaction_of(["They sell vitamin X.", "Any vitamin will do, say X."], ["0"])
    assert redaction.lost(["vitamin X", "X will do"]) == {"vitamin X"}


def test_a_tagging_loses_the_mentions_of_names_that_only_deleted_documents_had():
    redaction = redaction_of(["Roe met Doe.", "Doe left."], ["0"])
    roe, doe = ({"set": "people", "member": name, "text": name} for name in ("Roe", "Doe"))
    result = redaction.apply_to_job({"documents": [{"id": "a", "mentions": [roe, doe]}]}, None, 1, sent=True)
    assert result["result"] == {"documents": [{"id": "a", "mentions": [doe]}], "purged": True}


def test_a_lemma_that_the_text_never_spells_goes_with_its_tokens():
    text = analysed(["Tom zorped.", "Ann blarfed."], "en", "plain")
    words, lemmas = (
        index_words(text),
        pc.replace_substring_regex(text.tags.lemmas, "(zorp|blarf).*", r"\1ify"),
    )
    text = replace(text, tags=replace(text.tags, lemmas=lemmas))
    redaction = Redaction({2: ["0"]}, [(1, (text, words))], part_of)
    assert redaction.lost(["zorpify", "blarfify", "testify"]) == {"zorpify"}
