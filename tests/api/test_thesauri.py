import json
import uuid

import pytest
from gensim.models import KeyedVectors

from termloom import ApiError, JobFailed
from tests.thesaurus_sample import documents

SECRET = " ".join(f"In {year}, the zyzzyva examined the patient in the clinic." for year in range(1500, 1510))


@pytest.fixture(scope="module")
def corpus(client, tmp_path_factory):
    path = tmp_path_factory.mktemp("thesauri") / "texts.jsonl"
    texts = {**dict(enumerate(documents())), "secret": SECRET}
    path.write_text("".join(json.dumps({"id": str(key), "text": text}) + "\n" for key, text in texts.items()))
    corpus = client.corpora.create(f"thesauri-{uuid.uuid4().hex[:8]}", [path], language="en")
    corpus.build().wait(300)
    return corpus


@pytest.fixture
def thesaurus(corpus, name):
    corpus.thesauri.create(name, 300)
    return corpus.thesauri.get(name)


def terms(thesaurus, word, **options):
    return [
        item["term"] for entry in thesaurus.lookup(word, **options)["entries"] for item in entry["related"]
    ]


def code_of(call):
    with pytest.raises((ApiError, JobFailed)) as raised:
        call()
    return raised.value.code


def test_lookup_browse_and_delete(corpus, thesaurus):
    assert thesaurus.fields["model"]["number"] and thesaurus.fields["summary"]["entries"] > 10
    assert terms(thesaurus, "Cars")[0] == "automobile"
    assert thesaurus.lookup("fysician")["nearest"][0] == "physician"
    assert {entry["headword"] for entry in thesaurus.entries("AUTO")} == {"automobile"}
    assert thesaurus.name in [one.name for one in corpus.thesauri.list()]
    assert code_of(lambda: corpus.thesauri.create(thesaurus.name)) == "thesaurus_exists"
    thesaurus.delete()
    assert code_of(thesaurus.reload) == "thesaurus_not_found"


def test_edits_outlive_regeneration_and_reach_the_rules(thesaurus):
    before = b"".join(thesaurus.export("solr")).decode()
    left_out = thesaurus.left_out
    assert "color, colour\n" in before and "physician" not in before and left_out
    thesaurus.judge([("doctors", "physician")], [("colour", "color")], [("car", "jalopy"), ("car", "bus")])
    thesaurus.judge(forget=[("bus", "cars")]).regenerate(max_suggestions=5).wait(300)
    rules = b"".join(thesaurus.export("solr")).decode()
    assert "doctor, physician\n" in rules and "car, jalopy\n" in rules
    assert "colour" not in rules and "bus" not in rules
    assert thesaurus.lookup("color")["rejected"] == ["colour"]
    assert {one["term"]: one["in_corpus"] for one in thesaurus.judgements("car")} == {"jalopy": False}
    assert code_of(lambda: thesaurus.judge([("a", "b")], [("b", "a")])) == "invalid_request"


def test_word_lists(corpus, thesaurus, name, tmp_path):
    (tmp_path / "foods.txt").write_text("chicken\nrice\ntofu\n")
    assert corpus.word_lists.put(name, [tmp_path / "foods.txt"]).wait(60)["summary"]["words"] == 3
    assert terms(thesaurus, "poultry", word_list=name)[0] == "chicken"
    assert thesaurus.regenerate(word_lists=[name]).wait(300)["summary"]["coverage"]["found"] == 2
    corpus.word_lists.delete(name)
    assert code_of(thesaurus.regenerate) == "word_list_not_found"
    assert terms(thesaurus, "poultry")[0] == "chicken"


def test_vectors_go_out_to_gensim_and_come_back_for_alt(client, corpus, name, tmp_path):
    path = tmp_path / "vectors.bin"
    path.write_bytes(b"".join(corpus.vectors.export(binary=True, timeout=300)))
    assert "magnetic_resonance_imaging" in KeyedVectors.load_word2vec_format(str(path), binary=True)
    empty = client.corpora.create(name)
    empty.vectors.put("mine", [path]).wait(120)
    assert empty.thesauri.create("alt", 120, method="alt", vectors="mine").fields["model"] is None
    assert "physician" in terms(empty.thesauri.get("alt"), "doctor")
    path.write_text("no vectors")
    assert code_of(lambda: empty.vectors.put("mine", [path]).wait(120)) == "unreadable_vectors"
    assert [one["name"] for one in empty.vectors.list()] == ["mine"]
    assert code_of(lambda: empty.thesauri.create("default")) == "no_model"


@pytest.mark.parametrize(
    "options", [{"window": 5}, {"method": "alt", "vectors": "v", "epochs": 2}, {"method": "x"}]
)
def test_options_that_would_be_ignored_are_refused(corpus, options):
    assert code_of(lambda: corpus.thesauri.put("refused", **options)) == "invalid_request"


def test_the_command_line(cli, corpus, name, tmp_path):
    made = cli("thesaurus", corpus.name, "--name", name, "--format", "solr", "-o", tmp_path / "synonyms.txt")
    assert "Left out" in made.stderr, made.stderr
    assert "magnetic resonance imaging, MRI\n" in (tmp_path / "synonyms.txt").read_text()
    added = cli("thesauri", "judge", corpus.name, name, "car", "--add", "vehicle", "--type", "broader")
    assert added.returncode == 0
    assert "broader\t\t1.0\tvehicle" in cli("thesauri", "lookup", corpus.name, name, "car").stdout

    (tmp_path / "reference.txt").write_text("car;automobile\ndoctor;physician;medic\n")
    sweep = "--sweep", "max-suggestions=1,3", "--plots", tmp_path, "--plot-format", "png"
    scored = cli("evaluate", "thesaurus", corpus.name, "--name", name, tmp_path / "reference.txt", *sweep)
    assert "max_suggestions\t1\t4\t1.0\t1.0\t1.0\t1.0" in scored.stdout, scored.stderr
    assert (tmp_path / "max_suggestions.png").read_bytes().startswith(b"\x89PNG")


def test_a_deleted_document_leaves_every_thesaurus(corpus, thesaurus, name, tmp_path):
    (tmp_path / "list.txt").write_text("zyzzyva\ndoctor\n")
    corpus.word_lists.put(name, [tmp_path / "list.txt"]).wait(60)
    corpus.thesauri.create("orphan", 300, word_lists=[name])
    corpus.word_lists.delete(name)
    assert terms(thesaurus, "zyzzyva")
    corpus.transport.call("DELETE", f"{corpus.path}/documents/secret")
    corpus.build().wait(300)
    assert not thesaurus.lookup("zyzzyva")["entries"] and terms(thesaurus, "car")
    orphan = corpus.thesauri.get("orphan")
    assert not orphan.lookup("zyzzyva")["entries"] and orphan.lookup("doctor")["entries"]
