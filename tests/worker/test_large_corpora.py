"""The paths that only large corpora take. The ledger's child jobs show that each was taken."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

import termloom
from termloom_services.languages.stems import stems
from termloom_services.relations.scope import SEARCHED_WHOLE
from tests.sample import DRUGS, SELLERS, reports
from tests.waiting import eventually


@pytest.fixture
def steps(server):
    """The kinds of the jobs that a corpus's latest job of some kind has ordered."""

    def read(corpus, kind):
        latest = """
            SELECT jobs.id FROM jobs JOIN corpora ON corpora.id = corpus_id
            WHERE name = ? AND kind = ? AND parent_id IS NULL ORDER BY number DESC LIMIT 1
        """
        children = f"SELECT kind FROM jobs WHERE root_id = ({latest}) AND parent_id IS NOT NULL"
        with closing(sqlite3.connect(server.data / "records.db")) as database:
            return {child for [child] in database.execute(children, (corpus.name, kind))}

    return read


def corpus_of(client, name, folder, texts, **settings):
    (folder / "texts.jsonl").write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
    return client.corpora.create(name, [folder / "texts.jsonl"], language="en", **settings)


def places(relation):
    return {(one["document"], one["head"]["start"], one["tail"]["start"]) for one in relation.mentions()}


@pytest.mark.slow
def test_a_preliminary_model_serves_until_the_first_build_ends(client, name, tmp_path, steps, request):
    # A sentence a report, as repeated sentences do not count: over a million tokens in all.
    texts = (report["text"].replace(". ", "; ") for report in reports(28_000))
    corpus = corpus_of(client, name, tmp_path, texts, analyzer="plain")
    endless = corpus.build(dimensions=1000, epochs=100, window=50)
    request.addfinalizer(corpus.delete)
    eventually(lambda: "annotation" in steps(corpus, "build"), 300)
    assert "quick_training" in steps(corpus, "build")
    eventually(lambda: list(client.transport.items(f"{corpus.path}/models")), 300)

    early = corpus.expand(["cocaine", "heroin"], limit=3, preliminary=True)
    assert early.model == {"number": 1, "preliminary": True, "newer": None}
    assert len({candidate.term for candidate in early} & set(DRUGS)) == 3
    with pytest.raises(termloom.ApiError, match="no model yet"):
        corpus.expand(["cocaine", "heroin"])
    assert endless.cancel().state == "cancelled"

    corpus.build(dimensions=8, epochs=1).wait(300)
    assert "quick_training" not in steps(corpus, "build")
    late = corpus.expand(["cocaine", "heroin"], preliminary=True)
    assert late.model == {"number": 2, "preliminary": False, "newer": None}


def test_a_relation_has_its_sentences_parsed_once(client, reports, reports_file, name, steps):
    def selling(corpus):
        corpus.sets.put(f"{name}-sellers", SELLERS)
        corpus.sets.put(f"{name}-drugs", DRUGS)
        sides = {"head_set": f"{name}-sellers", "tail_set": f"{name}-drugs"}
        return corpus.relations.put(name, **sides, seed_verbs=["sell"])

    corpus = client.corpora.create(name, [reports_file], language="en")
    model = corpus.build(parse_budget=300).wait(300)["model"]
    assert 0 < model["parsed_sentences"] < model["sentences"] / 5

    found = places(selling(corpus))
    assert steps(corpus, "relation") == {"annotation", "part"}
    assert len(found) > 40 and found == places(selling(reports))
    assert "annotation" not in steps(reports, "relation")

    assert places(selling(corpus)) == found
    assert steps(corpus, "relation") == set()
    assert corpus.build(parse_budget=300).wait(300)["model"]["parsed_sentences"] > model["parsed_sentences"]


def test_accepting_a_new_wording_widens_the_search(client, name, tmp_path, steps):
    generator, firms = random.Random(0), ["Acme", "Globex", "Initech", "Hooli"]
    wordings = {
        "sold": (40, ["bolts", "gears", "springs"]),
        "exported": (100, ["carpets", "lamps", "chairs"]),
        "mentioned": (SEARCHED_WHOLE, ["storms", "taxes", "strikes"]),
    }
    texts = [
        f"{generator.choice(firms)} {verb} {generator.choice(things)} in {1000 + number}."
        for verb, (count, things) in wordings.items()
        for number in range(count)
    ]
    corpus = corpus_of(client, name, tmp_path, texts)
    corpus.build(parse_budget=1000).wait(300)
    corpus.sets.create("firms", firms)

    def exports():
        mentions = relation.mentions(min_confidence=0)
        return {one["document"]: one for one in mentions if one["tail"]["text"] in wordings["exported"][1]}

    relation = corpus.relations.create(name, head_set="firms", seed_verbs=["sell"])
    sell, export = stems(["sell", "export"], "en")
    assert relation.fields["followed"] == [sell]
    sampled = exports()
    assert 0 < len(sampled) < 50

    relation.judge(accept=[one["id"] for one in sampled.values()][:3], timeout=300)
    assert {"relation", "annotation", "part"} <= steps(corpus, "relearning")
    assert set(relation.fields["followed"]) == {sell, export}
    assert len(exports()) == 100
