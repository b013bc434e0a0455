"""The defining sentence of a term."""

import pytest

from bench.folder_model import FolderModel
from termloom_services.corpus.concepts.definitions import DEFINITIONS
from termloom_services.corpus.terms.index import TERMS
from tests.services.analysed import analysed

GLOSSARY = {
    "Backend": "A process that serves one client.",
    "Catalog": "A table that describes the other tables.",
    "Cursor": "A pointer into the result of a query.",
    "Index": "A structure that speeds up searches.",
    "Record": "See Tuple and Table.",
    "Tuple": "A collection of attributes in a fixed order.",
}


@pytest.fixture
def defined(tmp_path):
    def defined(texts, language="en", analyzer="spacy"):
        model = FolderModel(tmp_path, analysed(texts, language, analyzer))
        found, sentences = model.get(DEFINITIONS), model.text.tokens.sentences
        assert found.term.tolist() == sorted(set(found.term.tolist()))
        texts = found.text.to_pylist()
        assert all(map(str.endswith, sentences.take(found.sentence).to_pylist(), texts))
        return dict(
            zip(map(str.lower, model.get(TERMS).term.take(found.term).to_pylist()), texts, strict=True)
        )

    return defined


@pytest.mark.parametrize(
    ("language", "analyzer", "term", "sentence"),
    [
        ("en", "spacy", "tuple", "A tuple is a collection of attributes in a fixed order."),
        ("en", "plain", "tuple", "A tuple is a collection of attributes in a fixed order."),
        ("en", "spacy", "fugue", "In music, a fugue (Italian: fuga) is a composition for several voices."),
        ("en", "spacy", "latency", "The term latency refers to the delay before a transfer begins."),
        (
            "en",
            "spacy",
            "subscriber",
            "The node that receives the changes of a table is called a subscriber.",
        ),
        ("en", "spacy", "ribavirin", "Ribavirin, a synthetic guanosine analogue, inhibits many viruses."),
        ("de", "spacy", "tupel", "Ein Tupel ist eine Liste von Werten in fester Reihenfolge."),
        ("fr", "plain", "tuple", "Un tuple est une liste de valeurs dans un ordre fixe."),
        ("es", "plain", "tupla", "Una tupla es una lista de valores en un orden fijo."),
        ("it", "plain", "tupla", "Una tupla è una lista di valori in un ordine fisso."),
        ("pt", "plain", "tupla", "Uma tupla é uma lista de valores numa ordem fixa."),
        ("zh", "plain", "算法", "算法是指解决问题的有限步骤。"),
    ],
)
def test_a_defining_sentence_is_found(defined, language, analyzer, term, sentence):
    assert defined([sentence], language, analyzer) == {term: sentence}


@pytest.mark.parametrize(
    "text",
    [
        "The result is a table with two columns and ten rows.",
        "There is a table with two columns and ten rows.",
        "A tuple is not a list of arbitrary values.",
        "Smoking is a major cause of cancer in the elderly.",
        "A dictionary is a program that returns one of these:",
        "The function that frees the memory of a query is called each time a query ends.",
        "Open a file. Close a file. Copy a file.\nfile is a string that holds the path to open.",
        "Indexes\nThe planner may ignore them for a small table.",
    ],
)
def test_a_remark_is_no_definition(defined, text):
    assert defined([text]) == {}


def test_the_opening_of_a_terms_own_article_wins_and_a_label_is_cut_off(defined):
    opening = "Amber is a fossil resin that has been valued since antiquity."
    caffeine = "Caffeine is a stimulant that occurs in coffee and tea."
    found = defined(
        ["Amber is a colour between yellow and orange.", f"Amber\n{opening}", f"BACKGROUND: {caffeine}"]
    )
    assert found == {"amber": opening, "caffeine": caffeine}


@pytest.mark.parametrize("separator", ["\n", ": ", " — "])
def test_a_glossary_is_read_by_its_layout(defined, separator):
    found = defined(["\n".join(term + separator + text for term, text in GLOSSARY.items())])
    assert found == {term.lower(): text for term, text in GLOSSARY.items() if term != "Record"}


def test_a_list_needs_no_knowledge_of_its_language(defined):
    entries = {
        "afal": "Ffrwyth crwn sy'n tyfu ar goeden.",
        "moronen": "Gwreiddyn hir oren.",
        "bara": "Bwyd o flawd wedi'i bobi.",
    }
    assert defined(["\n".join(f"{term}: {text}" for term, text in entries.items())], "cy", "plain") == entries


def test_a_label_with_many_explanations_has_none(defined):
    notes = [
        f"Note: A copy of the {thing} for later use." for thing in ("table", "index", "view", "role", "log")
    ]
    assert defined(["\n".join(notes)]) == {}
