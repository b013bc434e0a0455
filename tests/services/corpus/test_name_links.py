import tempfile
from pathlib import Path

import pytest

from bench.folder_model import FolderModel
from termloom_services.corpus.concepts.linking.long_forms import are_spellings
from termloom_services.corpus.concepts.links import NAME_LINKS, Doubt, engine_words
from termloom_services.languages.language import get_language
from tests.services.analysed import analysed


def links_in(texts, language="en", analyzer="plain"):
    with tempfile.TemporaryDirectory() as folder:
        model = FolderModel(Path(folder), analysed(texts, language, analyzer), {"quick": True})
        return {(one.other, one.full): one for one in model.get(NAME_LINKS).rows()}


def doubts_in(texts, language="en", analyzer="plain"):
    return {pair: one.doubt for pair, one in links_in(texts, language, analyzer).items()}


def many(sentence, count):
    return [f"{sentence} That was in week {week}." for week in range(count)]


@pytest.mark.parametrize("texts", [[], [""], ["."], ["(AB)"], ["Nothing is defined here."]])
@pytest.mark.parametrize("language", ["en", "de", "xx"])
def test_a_tiny_corpus_has_no_links(texts, language):
    assert links_in(texts, language) == {}


def test_each_doubt_has_a_sentence_of_its_own():
    assert len({doubt.detail for doubt in Doubt}) == len(Doubt)


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("They had a computed tomography (CT).", "CT", "computed tomography"),
        ("We counted red blood cells (RBCs).", "RBCs", "red blood cells"),
        ("We gave vigabatrin (Vgb) twice.", "Vgb", "vigabatrin"),
        ("It is a universally unique identifier (UUID).", "UUID", "universally unique identifier"),
        ("We gave 3,4-methylenedioxyamphetamine (MDA).", "MDA", "3,4-methylenedioxyamphetamine"),
        ("We gave dacarbazine (DTIC). Then DTIC was stopped.", "DTIC", "dacarbazine"),
        ("We gave everolimus (RAD001). Then RAD001 was stopped.", "RAD001", "everolimus"),
        ("We gave atorvastatin (atorva). Then atorva was stopped.", "atorva", "atorvastatin"),
    ],
)
def test_a_defined_short_form_is_sure(text, short, long):
    assert doubts_in([text]) == {(short, long): Doubt.NONE}


@pytest.mark.parametrize(
    "text",
    [
        "We counted the 90/hypertension (90/HTN) group.",
        "The default is 4 gigabytes (4GB).",
        "Write class MySubclass(MyClass) there.",
        "Write CHECK (check_expression) there.",
        "We gave an anticonvulsant (VGB). Then VGB was stopped.",
        "It took 2 h. Then 3 h passed, and we install what we had installed.",
    ],
)
def test_what_only_looks_like_a_definition_is_no_link(text):
    assert doubts_in([text]) == {}


def test_a_plural_with_another_meaning_makes_a_short_form_ambiguous():
    links = links_in([*many("We gave adriamycin (ADR).", 4), "We saw adverse drug reactions (ADRs)."])
    assert {pair: (one.sure, one.doubt) for pair, one in links.items()} == {
        ("ADR", "adriamycin"): (False, Doubt.AMBIGUOUS),
        ("ADR", "adverse drug reactions"): (False, Doubt.AMBIGUOUS),
    }


@pytest.mark.parametrize("stray", ["We gave bupivacaine (BP).", "It has 300 bp.", "BP sells oil."])
def test_one_stray_document_does_not_drop_a_well_attested_link(stray):
    doubts = doubts_in([*many("Their blood pressure (BP) fell.", 12), stray])
    assert doubts.pop(("BP", "blood pressure")) == Doubt.NONE
    assert set(doubts.values()) <= {Doubt.RARE_SENSE}


def test_many_unexplained_uses_do():
    texts = ["They had status epilepticus (SE).", *many("The mean and its SE are shown.", 5)]
    assert doubts_in(texts) == {("SE", "status epilepticus"): Doubt.UNEXPLAINED}


@pytest.mark.parametrize("texts", [[], [*many("We measured catalase (CAT).", 3), *many("We fed cats.", 3)]])
def test_a_short_form_that_is_a_word_is_merged_but_makes_no_rule(texts):
    link = links_in(["The enzyme catalase (CAT) rose.", *texts])["CAT", "catalase"]
    assert link.sure and link.doubt == Doubt.ORDINARY_WORD


def test_long_forms_that_are_spellings_are_no_rivals():
    doubts = doubts_in(["We gave streptozotocin (STZ).", "They had streptozocin (STZ)."])
    assert doubts == {("STZ", "streptozotocin"): Doubt.NONE, ("STZ", "streptozocin"): Doubt.NONE}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("hypertension", "hypotension"),
        ("nitrogen oxide", "nitrogen dioxide"),
        ("European Commission", "European Community"),
        ("interleukin2 receptor", "interleukin6 receptor"),
    ],
)
def test_some_long_forms_only_look_alike(one, other):
    assert not are_spellings(one, other, get_language("en"))


def test_a_phrase_settles_an_ambiguous_short_form():
    texts = [
        "The left ventricular (LV) wall grew. We saw LV dysfunction. The left ventricular dysfunction went.",
        "We injected it into the lateral ventricle (LV).",
    ]
    doubts = doubts_in(texts, analyzer="spacy")
    assert doubts["LV", "left ventricular"] == Doubt.AMBIGUOUS
    assert doubts["LV dysfunction", "left ventricular dysfunction"] == Doubt.NONE


def test_spellings_of_any_part_of_speech_and_what_follows():
    texts = [
        "They randomized the paediatric clinics.",
        "We saw a hemolytic reaction. The hemolytic reaction was bad.",
        "She saw a haemolytic reaction in a pediatric case, and we randomised the pediatric wards.",
        "Four men are filing papers for Walter. Walther is filling the tank, and a poet feeds a pet.",
    ]
    links = links_in(texts, analyzer="spacy")
    assert {frozenset(pair): one.doubt for pair, one in links.items() if one.sure} == {
        frozenset(("randomised", "randomized")): Doubt.NONE,
        frozenset(("paediatric", "pediatric")): Doubt.NONE,
        frozenset(("haemolytic", "hemolytic")): Doubt.NONE,
        frozenset(("haemolytic reaction", "hemolytic reaction")): Doubt.IMPLIED,
    }


def test_only_spellings_that_an_engine_tells_apart_are_linked():
    texts = ["We gave MK-801 for the heart rate. The MK-801 worked.", "They gave MK801 for the heart-rate."]
    assert doubts_in(texts, analyzer="spacy") == {("MK801", "MK-801"): Doubt.NONE}


def test_a_sign_or_a_serial_number_makes_another_name():
    texts = many("It gives the value -1 for value1, and the option -s among the options.", 3)
    links = links_in([*texts, "This is the current standard (STD66)."], analyzer="spacy")
    assert {pair: one.doubt for pair, one in links.items()} == {("STD66", "standard"): Doubt.LOOSE_FIT}


def test_reorderings_but_no_partitives_or_names():
    texts = [
        "The loss of blood was great. The blood loss stopped. We gave the number of rows and the row number.",
        "A loss of blood is bad. Any blood loss is. It has the row number, but not the number of rows.",
        "He left the University of Miami for Miami University.",
        "The University of Miami is far from Miami University.",
    ]
    assert doubts_in(texts, analyzer="spacy") == {("loss of blood", "blood loss"): Doubt.NONE}


@pytest.mark.parametrize(
    ("language", "text", "sure"),
    [
        ("fr", "Le dépistage, un dépistage ou le depistage. Le marché marche.", {("depistage", "dépistage")}),
        (
            "de",
            "Die Gläubiger, die Gläubiger und Glaeubiger sind schon schön.",
            {("Glaeubiger", "Gläubiger")},
        ),
    ],
)
def test_accents_that_tell_words_apart_stay(language, text, sure):
    assert {pair for pair, one in links_in([text], language).items() if one.sure} == sure


def test_engine_words():
    assert engine_words("U.S. e-mail, O'Neil's 北京 h.") == ("u.s", "e", "mail", "o'neil's", "北", "京", "h")
