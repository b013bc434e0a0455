import random
import re

import pytest

from bench.folder_model import FolderModel
from termloom_services.sets.suggestions.suggesting import suggest_sets
from termloom_shared.errors import InvalidInput
from termloom_shared.schemas.common import NAME_PATTERN
from tests.sample import CITIES, DRUGS, reports
from tests.services.analysed import analysed

METALS = [
    "copper",
    "zinc",
    "nickel",
    "cobalt",
    "tin",
    "iron",
    "chromium",
    "tungsten",
    "titanium",
    "manganese",
    "sodium",
    "lithium",
]
PRECIOUS = [
    "gold",
    "silver",
    "platinum",
    "palladium",
    "rhodium",
    "iridium",
    "osmium",
    "ruthenium",
    "rhenium",
    "indium",
    "electrum",
]
LONG_FORM = "methylenedioxymethamphetamine"
EVENTS = ["initiation", "cessation", "completion", "induction", "termination", "resumption", "extension"]


def mining(count=60):
    generator = random.Random(1)
    for _ in range(count):
        metals, precious, events = (generator.sample(some, 3) for some in (METALS, PRECIOUS, EVENTS))
        yield (
            f"The mine yields metals such as {metals[0]}, {metals[1]} and {metals[2]}. "
            f"Workers melt {generator.choice(METALS)} in the furnace. Each metal is weighed. "
            f"Workers melt {generator.choice(PRECIOUS)} in the furnace. "
            f"Jewellers buy precious metals such as {precious[0]}, {precious[1]} and {precious[2]}. "
            f"A precious metal is locked away. The {events[0]} of the shift was late. "
            f"Nobody saw the {events[1]} of the work."
        )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    police = [one["text"].replace("ecstasy", "MDMA").replace("ketamine", LONG_FORM) for one in reports()]
    police.append(f"Police seized {LONG_FORM} (MDMA).")
    mines = list(mining())
    meta = [{"desk": "police"}] * len(police) + [{"desk": "mining"}] * len(mines)
    return FolderModel(tmp_path_factory.mktemp("parts"), analysed(police + mines, meta=meta))


@pytest.fixture(scope="module")
def suggested(model):
    return suggest_sets(model, 20, 12, {})


def holding(sets, members):
    return [one for one in sets if len(set(one["members"]) & set(members)) > len(one["members"]) / 2]


def test_each_class_comes_once_and_is_not_filled_up_with_other_terms(suggested):
    [cities], [_] = holding(suggested, CITIES), holding(suggested, DRUGS)
    assert sorted(cities["members"]) == sorted(CITIES) and cities["seeds"] == cities["members"][:3]


def test_size_is_a_most(model):
    sets = suggest_sets(model, 20, 30, {})
    for known in (CITIES, PRECIOUS):
        [one] = holding(sets, known)
        assert set(one["members"]) == set(known)


def test_a_class_is_named_as_the_text_names_it_and_in_the_plural(suggested):
    [precious] = holding(suggested, PRECIOUS)
    assert (precious["label"], precious["name"]) == ("precious metals", "precious-metals")


def test_a_class_that_nothing_names_has_no_label_and_the_name_of_its_first_seed(suggested):
    [cities] = holding(suggested, CITIES)
    assert (cities["label"], cities["name"]) == (None, cities["seeds"][0].lower().replace(" ", "-"))


def test_names_are_fit_for_stored_sets(suggested):
    names = [one["name"] for one in suggested]
    assert len(set(names)) == len(names) > 2 and all(re.match(NAME_PATTERN, name) for name in names)


def test_a_class_lies_under_the_one_that_its_name_is_a_kind_of(suggested):
    assert {one["name"]: one["broader"] for one in suggested if "broader" in one} == {
        "precious-metals": "metals"
    }


def test_nouns_that_share_only_an_ending_and_their_grammar_are_no_class(suggested):
    assert not holding(suggested, EVENTS)


def test_a_concept_is_a_member_once(suggested):
    [drugs] = holding(suggested, DRUGS)
    assert len({"MDMA", LONG_FORM} & set(drugs["members"])) == 1


def test_limit_size_and_filter(model):
    assert [len(one["members"]) for one in suggest_sets(model, 2, 4, {})] == [4, 4]
    mined = suggest_sets(model, 20, 12, {"desk": "mining"})
    assert holding(mined, METALS) and not holding(mined, CITIES + DRUGS)
    with pytest.raises(InvalidInput, match="No document matches"):
        suggest_sets(model, 20, 12, {"desk": "sports"})


@pytest.mark.parametrize("analyzer", ["spacy", "plain"])
@pytest.mark.parametrize(
    "text",
    [
        ".",
        "Tom met Ann in Paris.",
        "Rain fell on the harbour. A clerk lost the key. The budget angered the mayor. Bread needs yeast. "
        "The violin lay under a tree. Doubt spoils a plan.",
    ],
)
def test_a_text_without_classes_gets_no_sets(text, analyzer, tmp_path):
    assert suggest_sets(FolderModel(tmp_path, analysed([text], "en", analyzer)), 10, 12, {}) == []


def test_one_list_with_a_name_is_enough_and_the_label_is_not_in_an_oblique_case(tmp_path):
    text = (
        "Der Laden verkauft Früchte wie Äpfel, Birnen, Pflaumen, Kirschen und Feigen. "
        "Er repariert Werkzeuge wie Hämmer, Sägen, Bohrer, Meißel und Zangen. "
        "Mit den Werkzeugen arbeitet seine Frau im Büro. Von den Werkzeugen versteht sie viel."
    )
    sets = suggest_sets(FolderModel(tmp_path, analysed([text], "de")), 10, 12, {})
    assert {one["label"]: len(one["members"]) for one in sets} == {"Werkzeuge": 5, "Früchte": 5}


def test_a_named_list_of_four_is_a_set(tmp_path):
    text = (
        "The shop sells fruits such as apples, pears, plums, cherries and figs. "
        "It also repairs tools such as hammers, saws, drills and chisels."
    )
    sets = suggest_sets(FolderModel(tmp_path, analysed([text])), 10, 12, {})
    [tools] = [one for one in sets if one["label"] == "tools"]
    assert sorted(tools["members"]) == ["chisels", "drills", "hammers", "saws"]
