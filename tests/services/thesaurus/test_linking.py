import numpy as np
import pytest

from bench.folder_model import FolderModel
from bench.linking_task import scheme_of
from termloom_services.arrays.strings import strings
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.reading.schemes.scheme import SchemeDraft
from termloom_services.results.members import find_members
from termloom_services.results.set_mentions import SetMentions
from termloom_services.results.tagged import Tagged
from termloom_services.thesaurus.linking.gaps import find_gaps
from termloom_services.thesaurus.linking.linker import Linker
from termloom_services.thesaurus.linking.mentions import code_mentions, code_tagged
from termloom_services.thesaurus.linking.parts import STEM_USAGE, scheme_part
from termloom_services.thesaurus.linking.stemming import bags_of, stems_of
from termloom_shared.plain import KnownSynonyms, digest
from termloom_shared.schemas.vocabularies import SURE_SCORE
from tests.needs import need_encoder
from tests.services.analysed import analysed

TEXTS = [
    "An adverse drug reaction (ADR) was reported. The ADR was mild.",
    "Rats were given adriamycin (ADR). ADR harmed the heart.",
    "Patients took Aldomet (methyldopa) for hypertension. Anaemia followed.",
    "She had acute renal failure (ARF). Diuretics such as furosemide were stopped.",
    "Blood pressure (BP) fell. He had viral hepatitis, and later viral hepatitis again.",
    "Furosemide is a diuretic. We gave furosemide and other diuretics.",
]
NAMES = {
    "REACTION": ["Adverse Drug Reactions"],
    "DOX": ["Doxorubicin", "Adriamycin"],
    "DOPA": ["Methyldopa"],
    "HYPER": ["Hypertension"],
    "ANEMIA": ["Anemia"],
    "KIDNEY": ["Kidney Diseases"],
    "ARF": ["Renal Failure, Acute"],
    "HEPATITIS": ["Hepatitis"],
    "VITAMIN-A": ["Vitamin A"],
    "DIURETIC": ["Diuretics"],
    "BP": ["BP"],
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("parts"), analysed(TEXTS))


def linker_of(model, names=NAMES, known=None):
    return Linker(
        model, model.given(scheme_part(digest(names)), scheme_of(names, {"ARF": ["KIDNEY"]})), known
    )


def scores(linker, *names):
    [found] = linker.suggestions(linker.link([names]), 5)
    return {one["code"]: one["score"] for one in found}


@pytest.mark.parametrize(
    ("term", "code"),
    [
        ("anaemia", "ANEMIA"),
        ("disease of the kidney", "KIDNEY"),
        ("hypertensive", "HYPER"),
        ("doxorubicine", "DOX"),
        ("ARF", "ARF"),
        ("blood pressure", "BP"),
        ("Aldomet", "DOPA"),
    ],
)
def test_a_name_is_linked_by_its_spelling_or_by_what_the_corpus_says(model, term, code):
    assert scores(linker_of(model), term).get(code, 0) > 0.5


@pytest.mark.parametrize("term", ["hypotension", "vitamin E", "bicycle", "?", "the"])
def test_what_only_looks_alike_gets_no_code(model, term):
    assert sum(scores(linker_of(model), term).values()) < 0.4


def test_an_ambiguous_short_form_shares_its_chance_among_its_senses(model):
    assert scores(linker_of(model), "ADR") == pytest.approx({"DOX": 0.5, "REACTION": 0.5}, abs=0.02)


def test_a_score_does_not_depend_on_the_other_terms_of_the_request(model):
    linker = linker_of(model)
    together = linker.suggestions(linker.link([["kidney"], ["renal failure"], ["renal"]]), 5)
    assert {one["code"]: one["score"] for one in together[1]} == scores(linker, "renal failure") != {}


def test_the_very_name_beats_its_words_in_another_order_and_a_loose_synonym_is_not_sure(model):
    draft = SchemeDraft("en")
    draft.add("1", "2-amino-3-butanol", loose=["sweet spirit"])
    draft.add("2", "3-amino-2-butanol")
    linker = Linker(model, model.given(scheme_part("isomers"), draft.finish()[0]))
    assert scores(linker, "3-Amino-2-butanol")["2"] > SURE_SCORE > scores(linker, "sweet spirit")["1"] > 0.5


def test_one_gloss_in_many_uses_is_taken_for_an_example(tmp_path):
    texts = ["They list objects (tables).", *(f"We keep {number} objects." for number in range(40))]
    assert not scores(linker_of(FolderModel(tmp_path, analysed(texts)), {"T": ["Table"]}), "objects")


def test_what_people_merged_is_followed(model):
    assert not scores(linker_of(model), "retinol")
    known = KnownSynonyms(merged=[["retinol", "vitamin A"]])
    assert scores(linker_of(model, known=known), "retinol")["VITAMIN-A"] > 0.95


def test_a_mention_is_read_by_its_document(model):
    linker, members = linker_of(model), [{"term": "ADR", "aliases": [], "code": None}]
    found = Tagged.certain(find_members(linker.words, members).longest())
    codes = code_mentions(linker, SetMentions(found, members), members)
    mentions = codes.added_to(describe_occurrences(linker.text, linker.words, found), found)
    assert [one["suggested_codes"][0]["code"] for one in mentions] == ["REACTION"] * 2 + ["DOX"] * 2

    texts = ["We gave adriamycin. Later ADR was stopped.", "Acute diabetic retinopathy (ADR) is rare.", "ARF"]
    spans = (26, "ADR"), (28, "ADR"), (0, "ARF")
    tagged = [[{"set": "s", "member": name, "start": start, "text": name}] for start, name in spans]
    code_tagged(linker, texts, tagged, {"s": members})
    assert [[code["code"] for code in own[0]["suggested_codes"]] for own in tagged] == [["DOX"], [], ["ARF"]]


def test_gaps_have_a_parent_from_their_head_or_from_the_text(model):
    terms = {
        "anaemia": None,
        "severe viral hepatitis": None,
        "retinol": "VITAMIN-A",
        "furosemide": None,
        "rats": "X",
    }
    concepts = [
        {"term": term, "aliases": [], "forms": [], "count": 1, "code": code} for term, code in terms.items()
    ]
    found = find_gaps(model, linker_of(model), concepts, 10, 0.5)
    assert [(one["term"], one["parent"]) for one in found["gaps"]] == [
        ("severe viral hepatitis", {"code": "HEPATITIS", "name": "Hepatitis", "via": "head"}),
        ("furosemide", {"code": "DIURETIC", "name": "Diuretics", "via": "text"}),
        ("rats", None),
    ]
    assert find_gaps(model, linker_of(model), concepts, 2, 0.5)["checked"] == 4


@pytest.mark.parametrize(
    ("text", "language", "name"), [("Ja.", "de", "Niere"), ("肾衰竭。", "zh", "肾衰竭"), ("…", "en", "-")]
)
def test_a_tiny_corpus_without_tags_and_a_tiny_vocabulary(tmp_path, text, language, name):
    model = FolderModel(tmp_path, analysed([text], language, "plain"))
    linker = linker_of(model, {"1": [name]})
    assert list(scores(linker, name)) == ["1"] * name.isalpha()
    assert linker.suggestions(linker.link([]), 1) == []
    concept = {"term": "xyz", "aliases": [], "forms": [], "count": 0, "code": None}
    assert [one["parent"] for one in find_gaps(model, linker, [concept], 1, 0.5)["gaps"]] == [None]
    assert find_gaps(model, linker, [], 1, 0.5) == {"gaps": [], "checked": 0}


@pytest.mark.extras
def test_an_encoder_knows_synonyms_that_the_corpus_lacks(model):
    need_encoder()
    encoded = FolderModel(model.folder, model.text, {"encoder": "sentence-transformers/all-MiniLM-L6-v2"})
    assert "KIDNEY" not in scores(linker_of(model), "nephropathy")
    linker = linker_of(encoded)
    assert linker.suggestions(linker.link([["nephropathy"]]), 1, 0)[0][0]["code"] == "KIDNEY"


@pytest.mark.parametrize(("term", "name"), [("kidneys", "Kidney"), ("assays", "Assay"), ("tumours", "Tumor")])
def test_respelling_leaves_a_plural_to_the_stemmer(term, name):
    assert len(set(bags_of([term, name], "en").keys())) == 1


def test_words_that_swap_in_a_passage_are_alike_unless_they_are_listed_together(tmp_path):
    texts = [
        f"See {organ} damage. The {organ} injury healed. Left {organ} cysts grew. Right {organ} ones too."
        for organ in ("lung", "brain", "eye", "nerve", "kidney")
    ]
    model = FolderModel(tmp_path, analysed([*texts, *["We looked left and right."] * 3]))
    usage = model.get(STEM_USAGE)
    damage, injury, left, right = usage.rows(stems_of(strings(["damage", "injury", "left", "right"]), "en"))
    assert usage.swaps[damage, injury] > 0.4 < usage.swaps[left, right]
    alike, siblings = usage.likeness(np.array([damage, left]), np.array([injury, right]))
    assert alike > 0.4 and siblings == 0


def test_an_inflection_is_sure_and_a_derived_word_is_not(model):
    linker = linker_of(model, {"A": ["Authority"], "L": ["Liver"]})
    assert scores(linker, "authorities")["A"] > SURE_SCORE > scores(linker, "author")["A"]
    assert scores(linker, "livers")["L"] > SURE_SCORE > scores(linker, "lives")["L"]
