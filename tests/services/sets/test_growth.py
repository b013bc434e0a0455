import pytest

from bench.folder_model import FolderModel
from termloom_services.sets.growth import grow
from termloom_services.sets.query import Query
from tests.sample import CITIES, DRUGS, VEHICLES, reports
from tests.services.analysed import analysed


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("parts"), analysed([one["text"] for one in reports(60)]))


def grown(model, query, rivals=()):
    return {one["term"] for one in grow(model, query, 250, stop_at_drift=False, rivals=rivals)["added"]}


@pytest.mark.parametrize("method", ["default", "cosine.sparse-quantifiers"])
def test_rivals_keep_their_members_and_the_rest_of_their_classes(model, method):
    query = Query(DRUGS[:2], method=method)
    assert grown(model, query).intersection([*CITIES[3:], *VEHICLES[3:]])
    found = grown(model, query, [CITIES[:3], VEHICLES[:3], ["zorblax"]])
    assert found.isdisjoint([*CITIES, *VEHICLES]) and len(found.intersection(DRUGS)) >= 5


def test_given_rivals_are_left_alone_in_any_spelling_even_if_they_would_fit(model):
    found = grown(model, Query(DRUGS[:2], rivals=[*CITIES, "Opium", "ketamine"]))
    assert found.isdisjoint(["opium", "ketamine"]) and "fentanyl" in found
