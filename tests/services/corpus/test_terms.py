import numpy as np
import pyarrow as pa
import pytest

from termloom_services.analysis.shards import analyse
from termloom_services.corpus.examples import examples
from termloom_services.corpus.matching import find
from termloom_services.corpus.terms import indexing, selection
from termloom_services.corpus.terms.listing import describe_terms, select_terms
from termloom_services.corpus.terms.typos import complete, nearest
from termloom_services.corpus.word_indexing import index_words
from tests.services.analysed import analysed, analyzer_for, documents_of

ENGLISH = [
    "Officers seized five kilograms of pure cocaine in the UK.",
    "Cocaine raises the level of 5-HT in patients with COVID-19.",
    "The seizures stopped. A seizure is brief. Nobody expected the seizures.",
    "She won the Academy Award for Best Picture. He won the Academy Award for Best Director.",
    "He studied at the University of Toronto. Later he met President Ronald Reagan.",
    "The US objected, and the officers told us so.",
    "Rats received 10 mg morphine.",
    "This report contains confidential information about the harbour.",
    "This report contains confidential information about the harbour.",
]


def terms_of(texts, language="en", analyzer="spacy", **settings):
    text = analysed(texts, language, analyzer)
    words = index_words(text)
    return text, words, indexing.index_terms(text, words, **settings)


def test_a_term_closes_its_brackets():
    *_, terms = terms_of(
        ["The Ca(2+) level rose. Doxorubicin (DOX)-induced damage fell. We gave 40 mg/m(2) daily."]
    )
    assert len(terms) and all(term.count("(") == term.count(")") for term in terms.term.to_pylist())


def complete_terms(terms):
    return {term.lower() for term in terms.term.filter(terms.completeness >= 0.5).to_pylist()}


@pytest.fixture(scope="module")
def english():
    return terms_of(ENGLISH)


def entry(english, phrase):
    _, words, terms = english
    [term] = terms.ids(words, [phrase])
    assert term >= 0
    return terms.entry(term)


def test_terms_are_names_and_noun_phrases(english):
    assert complete_terms(english[2]) >= {
        "pure cocaine",
        "cocaine",
        "uk",
        "5-ht",
        "covid-19",
        "academy award for best picture",
        "university of toronto",
        "ronald reagan",
        "morphine",
    }


def test_quantifiers_units_and_titles_are_left_off(english):
    unwanted = {"kilograms", "five kilograms", "the uk", "mg morphine", "president ronald reagan"}
    assert not complete_terms(english[2]) & unwanted


def test_quantifiers_are_kept_on_request():
    terms = complete_terms(terms_of(ENGLISH[:1], quantifiers=True)[2])
    assert "five kilograms of pure cocaine" in terms
    assert "cocaine" not in terms


def test_the_commonest_spelling_stands_for_its_variants(english):
    assert entry(english, "SEIZURE") == {"term": "seizures", "forms": ["seizure"], "count": 3}
    assert entry(english, "cocaine") == {"term": "cocaine", "forms": ["Cocaine"], "count": 2}


def test_an_acronym_is_a_term_of_its_own(english):
    assert entry(english, "US") == {"term": "US", "forms": [], "count": 1}


def test_a_repeated_sentence_counts_for_users_but_not_for_ranking(english):
    _, words, terms = english
    assert entry(english, "harbour")["count"] == 2
    assert terms.count[terms.ids(words, ["harbour"])] == 1


@pytest.mark.parametrize("analyzer", ["spacy", "plain"])
def test_names_with_signs_are_terms(analyzer):
    names = ["C", "C#", "F#", "C++", "CD4+", "CD8-", "PL/pgSQL", "TCP/IP", "R&D", ".NET", "Node.js"]
    frames = ["We wrote the tool in {} last year.", "A course on {} costs little.", "They count {} cells."]
    _, _, terms = terms_of([frame.format(name) for name in names for frame in frames], analyzer=analyzer)
    listed = {one["term"]: one["count"] for one in describe_terms(terms, select_terms(terms))}
    assert {name: listed.get(name) for name in names} == dict.fromkeys(names, 3)


def test_a_term_is_spelt_without_footnotes_and_invisible_characters():
    index = terms_of(["He took warfarin¹² daily.", "She took warfarin¹² too.", "We sell para\u200bcetamol."])
    assert entry(index, "warfarin") == {"term": "warfarin", "forms": [], "count": 2}
    assert entry(index, "paracetamol") == {"term": "paracetamol", "forms": [], "count": 1}


def test_a_term_from_headings_is_spelt_so_that_it_finds_itself():
    index = terms_of(["THE PAIN", "A PAIN", "NO PAIN", "The pain was sharp."])
    assert entry(index, "pain")["term"] == "pain"


def test_a_multi_word_token_is_spelt_and_matched_as_the_text_has_it():
    rows = """1 Le le DET|2 cancer cancer NOUN|3-4 du _ _|3 de de ADP|4 le le DET|5 foie foie NOUN
        |6 {0} {0} VERB|7 . . PUNCT"""
    verbs = ["recule", "progresse"]
    annotations = ["\n".join("\t".join(row.split()) for row in rows.format(one).split("|")) for one in verbs]
    documents = documents_of([f"Le cancer du foie {verb}." for verb in verbs]).drop_columns("conllu")
    documents = documents.append_column("conllu", pa.array(annotations, pa.large_string()))
    text = analyse(analyzer_for("fr", "plain"), documents)
    words = index_words(text)
    terms = indexing.index_terms(text, words)
    assert entry((text, words, terms), "cancer du foie") == {
        "term": "cancer du foie",
        "forms": [],
        "count": 2,
    }
    assert len(find(words, ["cancer de le foie"])) == 0
    assert find(words, ["du"]).end.tolist() == [4, 11]


def test_units_cut_the_text_without_overlap(english):
    terms = english[2]
    units = terms.units()
    assert (units.start[1:] >= units.end[:-1]).all()
    assert terms.term.take(units.phrase[:3]).to_pylist() == ["officers", "pure cocaine", "UK"]


def test_examples_show_the_term_in_different_sentences(english):
    text, words, terms = english
    [shown] = examples(text, terms, terms.ids(words, ["seizure"]), limit=2)
    assert len({one["sentence"] for one in shown}) == len(shown) == 2
    assert all(ENGLISH[2][one["start"] : one["end"]].startswith("seizure") for one in shown)


def test_completion_and_correction(english):
    terms = english[2]
    assert [one["term"] for one in complete(terms, "COCA")] == ["cocaine", "pure cocaine"]
    assert nearest(terms, "cocian")[0] == "cocaine"
    assert nearest(terms, "zzzzzz") == []


def test_a_full_index_keeps_the_commonest_terms(monkeypatch):
    monkeypatch.setattr(selection, "MOST_TERMS", 4)
    terms = terms_of(ENGLISH)[2]
    assert len(terms) == 4
    assert terms.term[0].as_py() == "seizures"
    assert (np.diff(terms.count) <= 0).all()


def test_without_tags_a_phrase_is_complete_once_it_recurs():
    texts = [
        "Une insuffisance rénale est rare.",
        "Il souffre d'une insuffisance rénale.",
        "Les insuffisances rénales sont graves.",
        "Le médecin observe calmement.",
    ]
    _, words, terms = terms_of(texts, "fr", "plain")
    assert terms.count[terms.ids(words, ["insuffisance rénale"])] == 3
    assert {term for term in complete_terms(terms) if " " in term} == {"insuffisance rénale"}


def test_german_nouns_are_not_joined_into_names():
    texts = ["Am Ende der Saison sprach Bundeskanzlerin Angela Merkel in Berlin."]
    terms = complete_terms(terms_of(texts, "de")[2])
    assert terms >= {"angela merkel", "berlin", "saison"}
    assert not terms & {"ende der saison", "bundeskanzlerin angela merkel"}


def test_a_chinese_title_keeps_its_marks():
    assert "《魔兽争霸》" in complete_terms(terms_of(["我喜欢玩《魔兽争霸》这个游戏。"], "zh")[2])
