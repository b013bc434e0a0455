"""The scorers are compared with the thesis's equations, written out term by term."""

import re

import numpy as np
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors

from bench.folder_model import FolderModel
from termloom_services.sets.expand import expand, rank
from termloom_services.sets.ice.spaces import SPACES, exported_part
from termloom_services.sets.methods import SCORERS
from termloom_services.sets.query import Query
from termloom_services.vectors.files import write_vectors
from termloom_services.vectors.store import Vectors
from termloom_shared.errors import InvalidInput
from tests.sample import DRUGS, reports
from tests.services.analysed import analysed

MORE = [
    "Officers seized pure cocaine. Officers seized fake cocaine.",
    "They seized fake heroin. They seized pure heroin.",
    "They arrested a cocaine dealer. They arrested a bus driver. They seized five kilograms of pure cocaine.",
]
WORDS = ["cocaine", "heroin", "opium", "dealer", "pure", "fake", "bus", "driver", "truck", "Boston"]
VECTORS = dict(zip(WORDS, np.random.default_rng(0).random((len(WORDS), 6), "f4"), strict=True))


class WithUpload(FolderModel):
    def get(self, part):
        if part.stored_as:
            return Vectors(
                pa.array(WORDS, pa.large_string()), np.array(list(VECTORS.values())), np.zeros(len(WORDS))
            )
        return super().get(part)


@pytest.fixture(scope="module")
def text():
    return analysed([*(report["text"] for report in reports(80)), *MORE])


@pytest.fixture(scope="module")
def model(text, tmp_path_factory):
    return WithUpload(tmp_path_factory.mktemp("parts"), text)


def unit(vector):
    return vector / np.linalg.norm(vector)


def summed(phrase):
    return sum(unit(VECTORS[word]) for word in phrase.split())


def cosine(one, other):
    return unit(one) @ unit(other)


def scores(model, scorer, seeds=("cocaine", "heroin"), rejected=(), weights=None, **options):
    options = {"uploaded": "mine", "balance": False, **options}
    query = Query(seeds, rejected, weights=weights or {}, limit=99, method=f"{scorer}.mine", options=options)
    return {
        found["term"]: pytest.approx(found["score"], abs=2e-4) for found in expand(model, query)["candidates"]
    }


CENTROID = summed("cocaine heroin")
PLAIN = {term: cosine(summed(term), CENTROID) for term in ("opium", "cocaine dealer", "bus driver")}
PENALISED = cosine(summed("cocaine dealer") - 0.6 * summed("cocaine"), CENTROID)


@pytest.mark.parametrize(
    ("scorer", "cocaine_dealer", "bus_driver"),
    [
        ("cosine", PLAIN["cocaine dealer"], PLAIN["bus driver"]),
        ("jaccard", 1 / 3, PLAIN["bus driver"]),
        ("cosine-eliminate", cosine(summed("dealer"), summed("heroin")), PLAIN["bus driver"]),
        ("cosine-existing", PENALISED, PLAIN["bus driver"]),
        ("cosine-multiword", 0.4 * PLAIN["cocaine dealer"], 0.4 * PLAIN["bus driver"]),
        ("cosine-combined", PENALISED, 0.4 * PLAIN["bus driver"]),
    ],
)
def test_scorers_follow_their_equations(model, scorer, cocaine_dealer, bus_driver):
    found = scores(model, scorer, delta=0.6, gamma=0.4)
    assert [found[term] for term in PLAIN] == [PLAIN["opium"], cocaine_dealer, bus_driver]


def test_weights_and_the_negative_centroid(model):
    found = scores(model, "cosine", rejected=["truck"], weights={"heroin": 3}, negative_weight=0.4)
    centroid, opium = summed("cocaine") + 3 * summed("heroin"), summed("opium")
    assert found["opium"] == cosine(opium, centroid) - 0.4 * cosine(opium, summed("truck"))


def test_balancing_adds_negatives_only_while_seeds_outnumber_them(model):
    assert scores(model, "cosine", balance=True)["opium"].expected < PLAIN["opium"] - 0.1
    enough = {"rejected": ["truck", "Boston"]}
    assert (
        scores(model, "cosine", balance=True, **enough)["opium"]
        == scores(model, "cosine", **enough)["opium"].expected
    )


@pytest.mark.parametrize(("scorer", "delta"), [("knn", 0), ("knn-existing", 0.6), ("knn-eliminate", 1)])
def test_the_nearest_judged_terms_vote(model, scorer, delta):
    vector = summed("cocaine dealer") - delta * summed("cocaine")
    signs = {"cocaine": 1, "heroin": 1, "truck": -1, "Boston": -1}
    nearest = sorted(signs, key=lambda term: -cosine(vector, summed(term)))[:3]
    found = scores(model, scorer, rejected=["truck", "Boston"], k=3, delta=0.6)
    assert found["cocaine dealer"] == np.mean(
        [signs[term] * cosine(vector, summed(term)) for term in nearest]
    )


def test_a_seed_with_adjectives_comes_first_unless_they_were_rejected(model):
    found = scores(model, "cosine-adjective", rejected=["fake heroin"])
    plain = scores(model, "cosine", rejected=["fake heroin"])
    promoted = {term for term in found if found[term] != plain[term].expected}
    assert promoted == set(list(found)[:2]) == {"pure cocaine", "pure heroin"}


@pytest.mark.parametrize("vectors", SPACES)
def test_every_combination_proposes_and_cosine_finds_the_class(model, vectors):
    for scorer in SCORERS:
        assert (
            len(
                rank(
                    model,
                    Query(["cocaine", "sold heroin in"], ["Boston"], method=f"{scorer}.{vectors}", limit=5),
                )
            )
            == 5
        )
    found = expand(model, Query(DRUGS[:3], method="cosine", vectors=vectors, limit=4, min_count=8))[
        "candidates"
    ]
    assert sum(one["term"] in DRUGS and one["count"] >= 8 for one in found) >= 3
    assert any(
        set(reason["members"]) <= set(DRUGS) and "_" in reason["context"] for reason in found[0]["reasons"]
    )


def test_only_the_variant_with_quantifiers_proposes_them(model):
    def quantified(method):
        return [
            term
            for term in rank(model, Query(["heroin"], method=method, limit=999))
            if re.match(r"\d+ kilo", term)
        ]

    assert quantified("cosine.sparse-quantifiers") and not quantified("cosine.sparse")


def test_context_vectors_need_no_parser(tmp_path):
    model = FolderModel(tmp_path, analysed([report["text"] for report in reports(80)], analyzer="plain"))
    assert set(rank(model, Query(DRUGS[:2], method="cosine.sparse", limit=4, min_count=12))) <= set(DRUGS)


def test_gensim_loads_the_vectors_that_the_scorers_use(model, tmp_path):
    write_vectors(model.get(exported_part("units")), tmp_path / "units.txt")
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / "units.txt"))
    found = expand(model, Query(["New York"], method="cosine.units", limit=1, options={"balance": False}))
    [nearest] = found["candidates"]
    assert loaded.similarity("New_York", nearest["term"].replace(" ", "_")) == pytest.approx(
        nearest["score"], abs=1e-3
    )


def test_seeds_without_vectors_are_refused(model):
    with pytest.raises(InvalidInput, match="No seed has a vector"):
        scores(model, "cosine", seeds=["ketamine"])
