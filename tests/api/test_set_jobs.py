from xml.etree import ElementTree

import numpy as np
import pytest

import termloom
from tests.needs import need_encoder
from tests.sample import CITIES, DRUGS

GERMAN = {"cocaine": "Kokain", "heroin": "Heroin", "opium": "Opium", "morphine": "Morphium"}


@pytest.fixture
def drugs(reports, name):
    stored = reports.sets.create(name, DRUGS[:3])
    yield stored
    stored.delete()


@pytest.fixture(scope="module")
def berichte(client, tmp_path_factory):
    drugs, towns = [*GERMAN.values(), "Ketamin", "Haschisch"], ["Berlin", "Hamburg", "Köln", "Bremen"]
    lines = [
        f"Er hat viel {drug} gefunden, als er in {town} war. Dort wurde {drug} oder {other} verkauft."
        for drug, other in zip(drugs, drugs[1:] + drugs[:1], strict=True)
        for town in towns
    ]
    path = tmp_path_factory.mktemp("berichte") / "berichte.txt"
    path.write_text("\n\n".join([*lines, "Der Schnee fiel die ganze Nacht."]), "utf-8")
    corpus = client.corpora.put(f"berichte-{tmp_path_factory.getbasetemp().name}", language="de")
    corpus.upload([path]).wait()
    corpus.build().wait(120)
    yield corpus
    corpus.delete()


def test_vectors_are_built_on_request_and_scorers_take_options(drugs):
    found = drugs.expand(3, timeout=120, method="knn.sparse", options={"k": 3}, min_count=10)
    assert {one.term for one in found} <= set(DRUGS) and len(found) == 3
    with pytest.raises(termloom.JobFailed, match="word2vecf"):
        drugs.expand(method="cosine.nothing")
    with pytest.raises(termloom.JobFailed, match="Name a scorer"):
        drugs.expand(vectors="sparse")


def test_uploaded_vectors_rank_terms(reports, name, tmp_path):
    (tmp_path / "glove.txt").write_text("cocaine 1 0\ntruck 0.9 0.1\nheroin 0 1\nboston -1 0\n")
    reports.vectors.put(name, [tmp_path / "glove.txt"]).wait(60)
    found = reports.expand(["cocaine"], timeout=60, method="cosine", vectors=name)
    reports.vectors.delete(name)
    assert [one.term for one in found] == ["truck", "heroin", "Boston"]


def test_other_sets_are_rivals_unless_they_overlap(reports, drugs):
    def scores(**options):
        return [one.score for one in drugs.expand(5, timeout=120, method="cosine.sparse", **options)]

    alone, before = scores(rival_sets=[]), scores()
    kin = reports.sets.create(f"{drugs.name}-kin", DRUGS[1:])
    assert scores() == before
    rival = reports.sets.create(f"{drugs.name}-rival", DRUGS[6:])
    assert scores() != before and scores(rival_sets=[rival.name]) != alone
    kin.delete()
    rival.delete()


def test_growth_is_one_change_that_can_be_undone(drugs):
    result = drugs.grow(7).wait(60)
    assert (result["stopped"], result["new"]) == ("size", 4)
    assert set(drugs.reload().members) <= set(DRUGS) and len(drugs.members) == 7
    assert drugs.undo().members == DRUGS[:3]


def test_growth_leaves_a_rival_all_its_members_but_not_a_kindred_set(reports, drugs):
    def grown(**options):
        added = drugs.grow(9, stop_at_drift=False, **options).wait(60)["added"]
        drugs.undo()
        return {one["term"] for one in added}

    # The drugs come after more members than a round learns from.
    rival = reports.sets.create(f"{drugs.name}-rival", [*(f"a{n}" for n in range(600)), *CITIES, *DRUGS[7:]])
    kin = reports.sets.create(f"{drugs.name}-kin", DRUGS[1:6])
    try:
        assert set(DRUGS[7:]) < grown(rival_sets=[])
        found = grown()
        assert set(DRUGS[3:6]) < found and found.isdisjoint([*CITIES, *DRUGS[7:]])
    finally:
        rival.delete()
        kin.delete()


def test_growth_stops_where_the_class_ends(reports):
    stopped = reports.grow(CITIES[:3], 30).wait(60)
    assert stopped["stopped"] == "drift"
    assert (
        len({one["term"] for one in stopped["added"]}.intersection(CITIES)) >= 4 >= len(stopped["added"]) / 2
    )
    assert len(reports.grow(CITIES[:3], 30, stop_at_drift=False).wait(60)["added"]) == 27


def test_a_map_puts_members_together(drugs):
    points = drugs.judge(accept=DRUGS[3:6], reject=CITIES).map(3).wait(60)["points"]
    places = {
        verdict: np.array([(one["x"], one["y"]) for one in points if one["verdict"] == verdict])
        for verdict in ("accept", "reject", None)
    }
    assert [len(group) for group in places.values()] == [6, 9, 3]
    assert all(0 <= one[axis] <= 1 for one in points for axis in "xy")
    accepted, rejected, proposed = (
        np.linalg.norm(group - places["accept"].mean(0), axis=1) for group in places.values()
    )
    assert max(*accepted, *proposed) < rejected.min()


def test_key_phrases_against_language_and_against_a_corpus(reports, berichte):
    general = reports.terms.key_phrases(15).wait(60)
    terms = [one["term"] for one in general["phrases"]]
    assert general["background"] == "general" and "fentanyl" in terms and "hours" not in terms
    assert all(
        one["score"] < 0.5 for one in reports.terms.key_phrases(background=reports.name).wait(60)["phrases"]
    )
    counts = {
        one["term"]: one["count"]
        for one in reports.terms.key_phrases(99, where={"year": 2020}).wait(60)["phrases"]
    }
    assert 0 < counts["fentanyl"] < general["phrases"][terms.index("fentanyl")]["count"]
    with pytest.raises(termloom.JobFailed, match="No document matches"):
        reports.terms.key_phrases(where={"year": 1900}).wait(60)
    with pytest.raises(termloom.JobFailed, match="background is in de"):
        reports.terms.key_phrases(background=berichte.name).wait(60)


def test_the_corpus_classes_are_suggested(reports):
    suggested = reports.sets.suggest(6, size=5).wait(60)["sets"]
    for members in (DRUGS, CITIES):
        assert any(set(one["members"]) <= set(members) and len(one["seeds"]) == 3 for one in suggested)


def test_evaluation_counts_what_the_simulated_user_found(reports):
    gold = [*(drug.upper() for drug in DRUGS), "cocaine", "laudanum"]
    options = {
        "seeds": DRUGS[:2],
        "methods": ["default", "cosine.sparse"],
        "rounds": 3,
        "per_round": 4,
        "min_count": 10,
    }
    result = reports.sets.evaluate(gold, **options).wait(120)
    assert result["gold"] == {"present": 9, "absent": 1, "absent_terms": ["laudanum"]}
    first, _, last = result["methods"][0]["rounds"]
    assert [first[measure] for measure in ("precision", "recall", "f1")] == [1, 0.5714, 0.7273]
    assert (last["found"], last["precision"], len(last["rejected"])) == (7, 0.5833, 4)
    assert "cosine.sparse" in "".join(ElementTree.fromstring(result["plot"]).itertext())


def test_a_dictionary_seeds_a_set_that_then_grows(reports, berichte, name, tmp_path):
    pairs = [*GERMAN.items(), ("cocaine", "Schnee")]
    entries = "".join(
        f"<entry><form><orth>{german}</orth></form>"
        f'<sense><cit type="trans"><quote>{english}</quote></cit></sense></entry>'
        for english, german in reversed(pairs)
    )
    dictionary = tmp_path / "deu-eng.tei"
    dictionary.write_text(
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{entries}</body></text></TEI>'
    )
    source = reports.sets.create(name, [*GERMAN, "fentanyl"]).merge("cocaine", code="N01BC01")
    result = berichte.sets.translate(name, reports.name, dictionary=dictionary).wait(60)
    assert {one["source"]: one["term"] for one in result["translations"]} == GERMAN
    assert result["untranslated"] == ["fentanyl"]
    assert next(berichte.sets.get(name).details())["code"] == "N01BC01"
    assert {one.term for one in berichte.sets.get(name).expand(2)} == {"Ketamin", "Haschisch"}
    with pytest.raises(termloom.JobFailed, match="between en and de"):
        berichte.sets.translate(
            name, reports.name, dictionary=dictionary.rename(tmp_path / "eng-fra.tei")
        ).wait(60)
    source.delete()


@pytest.mark.extras
def test_the_encoder_needs_no_dictionary(reports, berichte, name):
    need_encoder()
    source = reports.sets.create(name, ["cocaine", "heroin"])
    result = berichte.sets.translate(name, reports.name).wait(300)
    source.delete()
    assert [one["term"] for one in result["translations"]] == ["Kokain", "Heroin"]
