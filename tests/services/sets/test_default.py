import json
import subprocess
import sys

import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.shards import tokenize
from termloom_services.annotation import Entity
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from termloom_services.sets.expand import expand, rank
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.query import Query
from termloom_services.sets.ranking import calibration
from termloom_services.sets.ranking.training_set import from_terms
from termloom_shared.errors import InvalidInput
from tests.needs import need_encoder
from tests.sample import CITIES, DRUGS, VEHICLES, reports
from tests.services.analysed import analysed, analyzer_for, documents_of

TEXTS = [report["text"] for report in reports(150)] + [
    "Officers seized nine kilograms of lysergic acid diethylamide (LSD) in Boston."
]
SEEDS = ["cocaine", "heroin"]
OTHER_DRUGS = set(DRUGS) - set(SEEDS)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("parts"), analysed(TEXTS))


@pytest.mark.parametrize("members", [DRUGS, CITIES, VEHICLES])
def test_two_seeds_find_their_class(model, members):
    assert set(rank(model, Query(members[:2], limit=len(members) - 3))) < set(members[2:])


def test_seeds_as_people_type_them(model):
    assert rank(model, Query(["the dealer", "the gang"])) == rank(model, Query(["dealer", "gang"]))
    assert expand(model, Query(["LSD", "cocaine, heroin"]))["unknown"][0]["nearest"] == SEEDS


def test_a_profile_holds_the_kind_of_its_name(model):
    kinds = model.get(PROFILES).kinds[model.get(TERMS).ids(model.get(WORDS), ["Boston", "dealer"])]
    assert kinds[0, Entity.LOCATION - 1] > 0.8
    assert kinds[1].sum() < 0.2


def test_an_apposition_is_no_list(tmp_path):
    small = FolderModel(
        tmp_path, analysed(["The king of Spain, Philip, is old.", "We saw Italy and France."])
    )
    terms = small.get(TERMS)
    listed = terms.term.filter(np.diff(small.get(PROFILES).conjuncts.indptr) > 0)
    assert sorted(listed.to_pylist()) == ["France", "Italy"]


def test_the_plain_analyzer_finds_the_class(tmp_path):
    model = FolderModel(tmp_path, analysed(TEXTS, analyzer="plain"))
    assert set(rank(model, Query(SEEDS, limit=5))) < OTHER_DRUGS


def test_a_quick_model_of_bare_tokens_finds_the_class(tmp_path):
    documents = documents_of(TEXTS)
    text = assemble("en", [AnnotatedShard(documents, tokenize(analyzer_for(), documents), [])])
    assert set(rank(FolderModel(tmp_path, text, {"quick": True}), Query(SEEDS, limit=5))) < OTHER_DRUGS


def test_a_candidate_comes_with_examples_and_true_reasons(model):
    for candidate in json.loads(json.dumps(expand(model, Query(SEEDS, limit=5))))["candidates"]:
        for example in candidate["examples"]:
            assert TEXTS[int(example["document"])][example["start"] : example["end"]] == candidate["term"]
        contexts = [reason for reason in candidate["reasons"] if reason["kind"] == "context"]
        assert candidate["examples"] and contexts
        for reason in contexts:
            for term in (candidate["term"], *reason["members"]):
                assert any(reason["context"].replace("_", term) in text for text in TEXTS)


def test_an_abbreviation_follows_its_long_form(model):
    candidates = expand(model, Query(["lysergic acid diethylamide"], limit=20))["candidates"]
    assert {one["term"]: one["reasons"][0]["kind"] for one in candidates}["LSD"] == "abbreviation"


def test_judged_terms_and_their_variants_are_never_proposed(model):
    query = Query(["TRUCKS", "Van"], rejected=["boats"], undecided=["Car"], limit=10_000)
    proposed = rank(model, query)
    assert len(proposed) == len(set(proposed)) == len(model.get(TERMS)) - 4
    assert not {"truck", "van", "boat", "car"} & set(proposed)


def test_rejections_and_weights_steer_a_mixed_set(model):
    seeds = ["cocaine", "Boston"]
    assert set(rank(model, Query(seeds, rejected=["Chicago", "Denver"], limit=4))) < set(DRUGS)
    assert set(rank(model, Query(seeds, rejected=["heroin", "opium"], limit=4))) < set(CITIES)
    assert set(rank(model, Query(seeds, weights={"Boston": 0.05}, limit=4))) < set(DRUGS)
    assert set(rank(model, Query(seeds, weights={"cocaine": 0.05}, limit=4))) < set(CITIES)


def test_rivals_push_their_kind_down_but_do_no_harm_when_they_belong(model):
    seeds = ["cocaine", "heroin", "Boston"]

    def place_of_miami(**query):
        return rank(model, Query(seeds, limit=1000, **query)).index("Miami")

    assert place_of_miami(rivals=CITIES[1:6]) >= place_of_miami()
    assert set(rank(model, Query(SEEDS, rivals=DRUGS, limit=6))) < OTHER_DRUGS


def test_a_seed_need_not_be_a_term(model):
    assert (model.get(TERMS).ids(model.get(WORDS), ["of heroin", "of opium"]) == -1).all()
    result = expand(model, Query(["of heroin", "cocaine", "of opium"], limit=4))
    assert result["unknown"] == []
    assert {candidate["term"] for candidate in result["candidates"]} < set(DRUGS)
    assert len(rank(model, Query(["of heroin"], limit=3))) == 3


def test_min_count_keeps_rare_terms_out(model):
    counts = [one["count"] for one in expand(model, Query(SEEDS, min_count=5, limit=1000))["candidates"]]
    assert min(counts) >= 5
    assert rank(model, Query(SEEDS, min_count=10**6)) == []


def test_an_unknown_seed_is_reported_with_its_nearest_spelling(model):
    result = expand(model, Query(["cocaine", "herion"]))
    assert result["unknown"] == [{"term": "herion", "nearest": ["heroin"]}]
    assert result["candidates"]


def test_expansion_fails_only_when_no_seed_is_known(model):
    with pytest.raises(InvalidInput, match="'heroin' for 'herion'") as raised:
        expand(model, Query(["herion", "qqq"]))
    assert raised.value.code == "unknown_seeds"


def test_an_unknown_method_names_the_choices(model):
    with pytest.raises(InvalidInput, match="default") as raised:
        expand(model, Query(SEEDS, method="magic"))
    assert raised.value.code == "unknown_method"


def test_the_signals_of_spelling_and_of_standing_inside_a_likely_member(model):
    profiles, terms = model.get(PROFILES), model.get(TERMS)
    ids = terms.ids(model.get(WORDS), ["methamphetamine", "truck", "ketamine", "York", "New York"])
    member = from_terms(profiles, ids[2:3], member=True, noise=1)
    like, unlike, itself = calibration._spelt_alike(profiles, profiles.take(ids[:2]), member, ids[:3])
    assert like > unlike == itself == 0
    rough = np.zeros(len(terms))
    assert not calibration._inside_likely(profiles, ids[3:], terms.count, rough).any()
    rough[ids[4]] = 1
    assert calibration._inside_likely(profiles, ids[3:], terms.count, rough).tolist() == [1, 0]


def test_a_phrase_gets_the_profile_that_it_would_have_as_a_term(model):
    terms, profiles = model.get(TERMS), model.get(PROFILES)
    ids = terms.ids(model.get(WORDS), ["heroin", "New York"])
    rows = profiles.rows_of(
        model.get(TEXT), model.get(WORDS).vocabulary, terms.occurrences(ids), ["heroin", "New York"]
    )
    own = slice(0, profiles.views["conjuncts"][0])
    assert np.allclose(rows.sparse[:, own].toarray(), profiles.sparse[ids][:, own].toarray(), atol=1e-5)


@pytest.mark.extras
def test_an_encoder_gives_any_phrase_a_view(model, tmp_path):
    need_encoder()
    settings = {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}
    profiles = FolderModel(model.folder, model.text, settings).get(PROFILES)
    terms, words, view = model.get(TERMS), model.get(WORDS), slice(*profiles.views["encoder"])
    known = ["heroin", "Boston", "truck"]
    ids = terms.ids(words, known)
    rows = profiles.rows_of(model.get(TEXT), words.vocabulary, terms.occurrences(ids), known)
    assert np.allclose(rows.dense[:, view], profiles.dense[ids, view], atol=1e-4)
    likeness = profiles.encode(["oxycodone", "Philadelphia", "lorry"]) @ profiles.dense[ids, view].T
    assert likeness.argmax(axis=1).tolist() == [0, 1, 2]
    assert model.get(PROFILES).encode(["oxycodone"]).shape == (1, 0)
    FolderModel(tmp_path, analysed(["..."]), settings).require(PROFILES)


@pytest.mark.parametrize("texts", [["..."], ["the"], ["Cocaine"], ["Cocaine and heroin."], ["", "12 13"]])
@pytest.mark.parametrize("settings", [{}, {"quick": True}, {"dimensions": 8, "epochs": 1}])
def test_tiny_corpora_build(tmp_path, texts, settings):
    model = FolderModel(tmp_path, analysed(texts), settings)
    model.require(PROFILES)
    if "ocaine" in texts[0]:
        proposed = [one["term"] for one in expand(model, Query(["cocaine"]))["candidates"]]
        assert proposed == ["heroin"] * ("heroin" in texts[0])
    else:
        with pytest.raises(InvalidInput):
            expand(model, Query(["cocaine"]))


def test_a_min_count_that_no_word_reaches_is_refused(tmp_path):
    settings = {"min_count": 50}
    with pytest.raises(InvalidInput, match="Lower min_count"):
        FolderModel(tmp_path, analysed(["Cocaine and heroin."]), settings).require(PROFILES)


def test_a_round_imports_nothing_heavy():
    code = (
        "import sys, termloom_services.sets.expand, termloom_services.sets.ranking.default;"
        "print({'numba', 'spacy', 'gensim', 'sklearn', 'wordfreq'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_profiles_keep_their_indices_narrow(model):
    """One view with 64-bit indices would widen all, which costs a quarter more memory."""
    assert model.get(PROFILES).sparse.indices.dtype == np.int32
