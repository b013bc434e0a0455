import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.arrays.strings import strings
from termloom_services.results.edited_thesaurus import Edit, EditedThesaurus
from termloom_services.results.thesaurus import Link, Suggestions
from termloom_services.results.word_list import WordList
from termloom_services.thesaurus.alt.neighbours import warning_on
from termloom_services.thesaurus.building import build_thesaurus
from termloom_services.thesaurus.default.senses import number_senses
from termloom_services.thesaurus.options import Options
from termloom_services.vectors.store import unit_rows
from termloom_shared.errors import InvalidInput
from tests.needs import need_encoder
from tests.services.analysed import analysed
from tests.thesaurus_sample import documents


def related(thesaurus, word, edits=()):
    entries = EditedThesaurus(thesaurus, edits).lookup(word)
    return {item["term"]: item for entry in entries for item in entry["related"]}


def word_list(*words):
    return WordList(strings(words), np.zeros(len(words), np.uint8), [])


@pytest.mark.parametrize(("word", "synonym"), [("car", "automobile"), ("Doctors", "physician")])
def test_the_synonym_comes_first_for_any_form(thesaurus, word, synonym):
    assert next(iter(related(thesaurus, word)), None) == synonym


@pytest.mark.parametrize(
    ("word", "term", "kind", "sure"),
    [
        ("car", "automobile", "synonym", False),
        ("colour", "color", "variant", True),
        ("MRI", "magnetic resonance imaging", "long_form", True),
        ("magnetic resonance imaging", "MRI", "abbreviation", True),
        ("legal", "illegal", "antonym", False),
        ("Monday", "Tuesday", "sibling", False),
        ("fruit", "pears", "narrower", False),
        ("apples", "fruit", "broader", False),
        ("engine", "pistons", "part", False),
        ("valves", "engine", "whole", False),
    ],
)
def test_suggestions_are_typed(thesaurus, word, term, kind, sure):
    item = related(thesaurus, word)[term]
    assert (item["kind"] or item["type"], item["sure"]) == (kind, sure)


def test_each_part_of_speech_has_its_entry(thesaurus):
    assert {entry["pos"] for entry in EditedThesaurus(thesaurus).lookup("firm")} == {"NOUN", "ADJ"}


def test_entries_are_sorted_base_forms(thesaurus):
    entries = list(EditedThesaurus(thesaurus).entries())
    headwords = [entry["headword"] for entry in entries]
    assert headwords == sorted(headwords, key=str.casefold)
    assert "car" in headwords and "cars" not in headwords
    assert not any(item["term"] in entry["forms"] for entry in entries for item in entry["related"])


def test_the_same_corpus_gives_the_same_thesaurus(thesaurus, model, tmp_path):
    again = build_thesaurus(FolderModel(tmp_path, model.text), Options())
    assert list(EditedThesaurus(again).entries()) == list(EditedThesaurus(thesaurus).entries())


def test_a_word_list_restricts_answers_but_not_questions(model):
    restricted = build_thesaurus(model, Options(), [word_list("Chicken", "cars", "automobile", "zebra")])
    assert next(iter(related(restricted, "poultry"))) == "chicken"
    assert {entry["headword"] for entry in EditedThesaurus(restricted).entries()} <= {
        "chicken",
        "car",
        "automobile",
    }
    assert restricted.summary()["coverage"]["found"] == 3


def test_a_lookup_can_bring_its_own_list(thesaurus):
    [entry] = EditedThesaurus(thesaurus).lookup(
        "poultry", within=thesaurus.words.holds(["chicken", "garage"])
    )
    assert entry["related"][0]["term"] == "chicken"
    assert {item["term"] for item in entry["related"]} <= {"chicken", "garage"}


@pytest.mark.parametrize(
    "options", [{"sound_alike": "soundex"}, {"sound_alike": "cologne"}, {"min_edit_distance": 2}]
)
def test_filters_drop_what_is_spelled_or_sounds_alike(model, options):
    filtered = build_thesaurus(model, Options(**options))
    synonyms = {
        (e["headword"], item["term"]) for e in EditedThesaurus(filtered).entries() for item in e["related"]
    }
    assert ("car", "automobile") in synonyms and ("colour", "color") not in synonyms


def test_edits_hold_both_ways_and_for_unknown_words(thesaurus):
    edits = [
        Edit("Cars", "automobile", False),
        Edit("doctor", "physician", True),
        Edit("car", "conveyance", True, "broader"),
    ]
    assert "car" not in related(thesaurus, "automobile", edits)
    assert related(thesaurus, "physician", edits)["doctor"]["sure"]
    assert related(thesaurus, "conveyance", edits)["car"]["type"] == "narrower"
    assert "conveyance" in [entry["headword"] for entry in EditedThesaurus(thesaurus, edits).entries()]


def test_added_words_stay_as_they_were_typed(thesaurus):
    assert related(thesaurus, "fleet", [Edit("fleet", "cars", True, as_typed=True)]).keys() == {"cars"}
    assert related(thesaurus, "fleet", [Edit("fleet", "CARS", True)]).keys() == {"CARS"}


def test_an_acronym_s_edits_are_not_those_of_the_ordinary_word(thesaurus):
    edits = [Edit("CAR", "chimeric antigen receptor", True), Edit("CAR", "automobile", False)]
    assert related(thesaurus, "car", edits).keys() == related(thesaurus, "car").keys() >= {"automobile"}
    assert related(thesaurus, "chimeric antigen receptor", edits).keys() == {"CAR"}
    edits = [Edit("mri", "scan", True, as_typed=True), Edit("HIV", "virus", True), Edit("HIV", "flu", False)]
    assert "scan" in related(thesaurus, "MRI", edits) and "virus" in related(thesaurus, "hiv", edits)
    assert EditedThesaurus(thesaurus, edits).rejected("hiv") == ["flu"]


@pytest.mark.parametrize(
    ("other", "doubt"),
    [
        ("Day {} was fine.", None),
        ("We used Catalases (CAT) on day {}.", None),
        ("The coronary artery thrombosis (CAT) was mild on day {}.", "ambiguous"),
        ("The cat slept for {} hours.", "ordinary_word"),
    ],
)
def test_an_abbreviation_says_why_it_is_not_sure(tmp_path, other, doubt):
    texts = [f"In trial {number}, catalase (CAT) rose. Then CAT fell by {number}." for number in range(12)]
    texts += map(other.format, range(12))
    item = related(build_thesaurus(FolderModel(tmp_path, analysed(texts)), Options()), "catalase")["CAT"]
    assert (item["sure"], item["doubt"]) == (doubt is None, doubt)


def test_alt_says_when_its_vectors_have_collapsed():
    vectors = np.random.default_rng(0).normal(size=(50, 20))
    assert warning_on(unit_rows(vectors)) is None
    assert "mostly noise" in warning_on(unit_rows(vectors + 10))


@pytest.mark.extras
def test_the_encoder_method_keeps_the_types(model):
    need_encoder()
    encoded = build_thesaurus(model, Options("encoder"))
    assert next(iter(related(encoded, "doctor"))) == "physician"
    assert related(encoded, "legal")["illegal"]["type"] == "antonym"


@pytest.mark.parametrize("language", ["en", "fi"])
def test_it_needs_neither_tags_nor_parses(tmp_path, language):
    plain = FolderModel(tmp_path, analysed(documents(), language, "plain"))
    assert next(iter(related(build_thesaurus(plain, Options()), "doctor"))) == "physician"


@pytest.mark.parametrize("method", ["default", "alt"])
@pytest.mark.parametrize("text", ["Too short.", "?"])
def test_a_tiny_corpus_is_refused_clearly(tmp_path, method, text):
    with pytest.raises(InvalidInput, match="min_count"):
        build_thesaurus(FolderModel(tmp_path, analysed([text])), Options(method))


@pytest.mark.parametrize("method", ["default", "alt"])
@pytest.mark.parametrize("text", ["Cats", "The cat (CT) saw a dog and a bird, a cow, or"])
def test_a_tiny_corpus_works_with_a_low_count(tmp_path, method, text):
    thesaurus = build_thesaurus(FolderModel(tmp_path, analysed([text])), Options(method, min_count=1))
    assert EditedThesaurus(thesaurus).lookup(text.split()[0] if text == "Cats" else "cat")


def test_senses_are_grouped_apart():
    bank, lender, shore, creditor = range(4)
    topics = unit_rows(np.array([[1, 1, 0], [1, 0, 0.1], [0, 1, 0], [1, 0, 0]], np.float32))
    same = np.zeros(3, np.uint8)
    found = Suggestions(
        same + bank, np.array([lender, shore, creditor]), same, same + Link.SYNONYM, same, same
    )
    assert number_senses(found, topics).tolist() == [1, 2, 1]


def test_only_alt_needs_five_occurrences():
    assert [Options(method).min_count for method in ("default", "encoder", "alt")] == [2, 2, 5]
