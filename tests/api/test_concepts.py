"""Sets, thesauri and their exports are views of the same concepts."""

import json
import uuid

import pytest
from backports import zstd
from rdflib import DCTERMS, SKOS, Graph, Literal

from termloom import ApiError
from tests.thesaurus_sample import documents

MRI = "magnetic resonance imaging"
EXTRA = {
    **{
        f"heart-{year}": f"In {year}, cardiovascular disease (CVD) rose. In {year}, the CVD was treated. "
        f"In {year}, cardiovascular diseases (CVDs) were counted. In {year}, the CVDs were rare."
        for year in range(1500, 1506)
    },
    "gas": " ".join(
        f"In {year}, nitric oxide (NO) rose. In {year}, no NO fell." for year in range(1700, 1706)
    ),
    "secret": " ".join(
        f"In {year}, the zyzzyva quokka toxin (ZQT) was found. In {year}, the ZQT spread."
        for year in range(1600, 1606)
    ),
}


@pytest.fixture(scope="module")
def built(client, tmp_path_factory):
    path = tmp_path_factory.mktemp("concepts") / "texts.jsonl"
    texts = dict(enumerate(documents())) | EXTRA
    path.write_text("".join(json.dumps({"id": str(key), "text": text}) + "\n" for key, text in texts.items()))
    corpus = client.corpora.create(f"concepts-{uuid.uuid4().hex[:8]}", [path], language="en")
    corpus.build().wait(300)
    corpus.thesauri.create("kept", 300)  # Its entries serve every test's thesaurus.
    return corpus


@pytest.fixture
def corpus(built):
    yield built
    for relation in list(built.relations.list()):
        relation.delete()
    for one in [*built.sets.list(), *(one for one in built.thesauri.list() if one.name != "kept")]:
        one.delete()


@pytest.fixture
def thesaurus(corpus):
    return corpus.thesauri.create("words", 300)


def groups(entity_set):
    return {one["term"]: set(one["aliases"]) for one in entity_set.details()}


def rules(owner, **options):
    lines = b"".join(owner.export("solr", **options)).decode().splitlines()
    return {frozenset(line.split(", ")) for line in lines if not line.startswith("#")}


def rule(*words):
    return frozenset(words)


class Scheme:
    def __init__(self, owner, **options):
        self.graph = Graph().parse(data=b"".join(owner.export("skos", **options)), format="turtle")

    def __getitem__(self, label):
        return self.graph.value(None, SKOS.prefLabel, Literal(label, "en"))

    def texts(self, label, predicate):
        return set(map(str, self.graph.objects(self[label], predicate)))

    def labels(self):
        return set(map(str, self.graph.objects(None, SKOS.prefLabel)))

    def parents(self, label):
        return set(map(str, self.graph.objects(self[label], SKOS.broader / SKOS.prefLabel)))


def test_sure_links_merge_members_and_only_an_open_set_gains_names(corpus):
    listed = corpus.sets.create("listed", ["MRI", MRI, "colour"])
    assert groups(listed) == {MRI: {"MRI"}, "colour": set()}
    assert listed.fields["size"] == next(corpus.sets.list()).fields["size"] == 2
    [document] = corpus.sets.tag(["listed"], ["An MRI in color."]).wait(60)["documents"]
    assert [(one["text"], one["member"]) for one in document["mentions"]] == [("MRI", MRI)]

    listed.configure(open=True)
    assert groups(listed)["colour"] == {"color"} and set(listed.fields["linked"]) == {"MRI", "color"}
    assert "color" not in listed.members
    assert groups(listed.judge(split=["color"])) == {MRI: {"MRI"}, "colour": set(), "color": set()}
    assert set(listed.judge(reject=[MRI]).fields["rejected"]) == {MRI, "MRI"}
    assert groups(listed.undo())[MRI] == {"MRI"}


def test_a_tagger_finds_the_names_that_its_set_has_gained(corpus):
    corpus.sets.create("scans", [MRI], open=True)
    [document] = corpus.sets.tag(["scans"], ["The MRI showed a tear."]).wait(120)["documents"]
    assert ("MRI", MRI) in [(one["text"], one["member"]) for one in document["mentions"]]


def test_members_with_different_codes_stay_apart(corpus):
    coded = [{"label": "MRI", "code": "1"}, {"label": MRI, "code": "2"}]
    assert groups(corpus.sets.create("coded", [], merge=coded)) == {"MRI": set(), MRI: set()}


def test_a_merge_in_a_set_is_a_synonym_and_the_reverse(corpus, thesaurus):
    things = corpus.sets.create("things", ["car", "doctor", "color", "colour"])
    things.merge("car", ["jalopy", "banger"])
    assert {rule("car", "jalopy"), rule("banger", "jalopy")} <= rules(thesaurus)
    assert thesaurus.explain("cars", "jalopy")["reason"] == "merged"
    things.undo()
    assert rule("car", "jalopy") not in rules(thesaurus)

    thesaurus.judge(accept=[("doctors", "physician")], reject=[("color", "colour")])
    thesaurus.judge(add=[("car", "vehicle", "broader")])
    assert groups(things) == {"car": set(), "doctor": {"physician"}, "color": set(), "colour": set()}
    assert "physician" in things.reload().members and "physician" not in [
        one.term for one in things.expand(50)
    ]
    assert "physician" in {one["text"] for one in things.mentions() if one["member"] == "doctor"}
    thesaurus.delete()
    assert groups(things)["doctor"] == set() and len(groups(things)) == 3


def test_merging_and_keeping_apart_overturn_each_other(corpus, thesaurus):
    things = corpus.sets.create("things", ["car"])
    things.judge(apart=[("car", "jalopy")]).merge("jalopy", ["car"])
    assert rule("car", "jalopy") in rules(thesaurus)
    assert groups(things.judge(apart=[("car", "jalopy")])) == {"car": set(), "jalopy": set()}
    assert thesaurus.explain("car", "jalopy")["reason"] == "apart"
    for request in (
        {"apart": [("car", "Car")]},
        {"apart": [("a", "b")], "merge": [{"label": "a", "terms": ["b"]}]},
    ):
        with pytest.raises(ApiError) as raised:
            things.judge(**request)
        assert raised.value.code == "conflicting_judgements"


def test_a_gained_name_can_be_judged_like_any_that_is_listed(corpus):
    things = corpus.sets.create("things", ["colour", MRI], open=True)
    assert things.judge(weights={"color": 2}).fields["weights"] == {"color": 2}
    assert groups(things.judge(apart=[("MRI", MRI)])) == {"color": {"colour"}, MRI: set()}


def test_a_large_set_shares_the_merges_that_the_corpus_has_a_name_of(corpus, thesaurus):
    merges = [{"label": f"zq{number}", "terms": [f"qz{number}"]} for number in range(5001)]
    large = corpus.sets.put("large", ["MRI", MRI], merge=[*merges, {"label": "jalopy", "terms": ["car"]}])
    found = rules(thesaurus)
    assert rule("car", "jalopy") in found and rule("zq1", "qz1") not in found
    assert rule("zq1", "qz1") in rules(large) and b'altLabel "qz1"' in b"".join(thesaurus.export("skos"))
    assert groups(corpus.sets.create("small", ["car", "jalopy"])) == {"jalopy": {"car"}}
    assert large.judge(reject=[MRI]).fields["counts"]["rejected"] == 2
    large.undo().judge(apart=[(MRI, "MRI")])
    assert large.judge(reject=[MRI]).fields["counts"]["rejected"] == 1


def test_a_relations_sides_follow_a_thesaurus(corpus, thesaurus):
    corpus.sets.create("staff", ["doctor"]), corpus.sets.create("ill", ["patient"])
    relation = corpus.relations.create(
        "examines", head_set="staff", tail_set="ill", seed_pairs=[("doctor", "patient")]
    )

    def heads():
        return {one["head"]["text"] for one in corpus.transport.lines(f"{relation.path}/export")}

    assert heads() == {"doctor"}
    thesaurus.judge(accept=[("doctor", "physician")])
    assert heads() == {"doctor", "physician"}


def test_merge_suggestions_go_once_they_are_answered(corpus, cli):
    things = corpus.sets.create("things", ["car", "automobile", "doctor", MRI])
    found = {rule(one["headword"], one["term"]): one for one in things.merge_suggestions(timeout=300)}
    assert found[rule("car", "automobile")]["is_member"] and not found[rule(MRI, "MRI")]["is_member"]
    assert {one["text"][:3] for one in found[rule("doctor", "physician")]["examples"]} == {"doc", "phy"}
    things.merge("doctor", ["physician"]).judge(apart=[("car", "automobile")])
    left = {rule(one["headword"], one["term"]) for one in things.merge_suggestions(timeout=60)}
    assert left.isdisjoint([rule("car", "automobile"), rule("doctor", "physician")])
    asked = cli("sets", "merges", corpus.name, "things", "--interactive", typed="y\nq\n")
    assert groups(things)[MRI] == {"MRI"}, asked.stderr


def test_a_verdict_covers_inflections(thesaurus):
    assert any("CVD" in word for pair in rules(thesaurus) for word in pair)
    thesaurus.judge(reject=[("CVD", "cardiovascular disease")])
    assert not any("CVD" in word for pair in rules(thesaurus) for word in pair)
    assert thesaurus.explain("CVDs", "cardiovascular diseases")["reason"] == "rejected"


def test_the_queue_offers_the_likeliest_unjudged_pairs(corpus, thesaurus, cli):
    asked = thesaurus.questions(50)
    pairs = [rule(one["headword"], one["term"]) for one in asked]
    assert len(set(pairs)) == len(pairs) and rules(thesaurus).isdisjoint(pairs)
    assert asked[0]["examples"]
    corpus.sets.create("staff", ["doctors"])
    assert thesaurus.questions(set="staff")[0]["term"] == "physician"

    done = cli("thesauri", "questions", corpus.name, "words", "-i", typed="s\nb\ny\nn\nq\n")
    assert pairs[0] in rules(thesaurus), done.stderr
    assert [one["verdict"] for one in thesaurus.judgements()] == ["accept", "reject"]
    assert {rule(one["headword"], one["term"]) for one in thesaurus.questions(50)}.isdisjoint(pairs[:2])


def test_a_lookup_says_why_and_an_export_what_changed(corpus, thesaurus, cli):
    thesaurus.judge(add=[(MRI, "spin scan"), ("car", "vehicle", "broader")])
    expected = {
        ("colour", "color"): (True, "sure"),
        (MRI, "spin scan"): (True, "accepted"),
        ("MRI", "spin scan"): (True, "follows"),
        ("doctor", "physician"): (False, "unlikely"),
        ("car", "vehicle"): (False, "other_type"),
        ("car", "oven"): (False, "not_suggested"),
        ("car", "xylophone"): (False, "unknown_word"),
    }
    before = rules(thesaurus)
    for pair, (in_file, reason) in expected.items():
        said = thesaurus.explain(*pair)
        assert (said["in_file"], rule(*pair) in before, said["reason"]) == (in_file, in_file, reason), pair
    assert thesaurus.rules_changed is None and thesaurus.lookup("MRI")["entries"][0]["related"][0]["why"]
    assert rules(thesaurus, accepted=True) == {rule(MRI, "spin scan")}

    thesaurus.judge(accept=[("doctor", "physician")], reject=[("color", "colour")])
    exported = cli("thesauri", "export", corpus.name, "words", "--format", "solr")
    assert "1 rules came and 1 went" in exported.stderr and "- color, colour: Somebody" in exported.stderr
    changes = [(one["change"], one["term"], one["reason"]) for one in thesaurus.rule_changes()]
    assert changes == [("removed", "colour", "rejected"), ("added", "physician", "accepted")]
    rules(thesaurus)
    assert thesaurus.rules_changed == (0, 0) and not list(thesaurus.rule_changes())

    rules(thesaurus.judge(accept=[("MRI", MRI)]), accepted=True)
    rules(thesaurus.undo(), accepted=True)
    assert [one["reason"] for one in thesaurus.rule_changes(accepted=True)] == ["not_accepted"]


def test_sets_are_nodes_of_one_scheme(corpus, thesaurus):
    corpus.sets.create("things", [], description="All that there is.")
    cars = corpus.sets.create("road_vehicles", ["car", "tuk-tuk"], broader="things")
    cars.merge("car", ["jalopy"], code="V1")
    [entry] = thesaurus.lookup("car")["entries"]
    assert ("road vehicles", "broader") in [(one["term"], one["type"]) for one in entry["related"]]
    corpus.glossary.describe("oven", definition="A hot box.")

    whole, own = Scheme(thesaurus), Scheme(cars)
    for scheme in (whole, own):
        assert scheme.parents("car") == scheme.parents("tuk-tuk") == {"road vehicles"}
        assert scheme.parents("road vehicles") == {"things"}
        assert (None, SKOS.hasTopConcept, scheme["things"]) in scheme.graph
        assert scheme.texts("things", SKOS.definition) == {"All that there is."}
        assert (scheme.texts("car", SKOS.altLabel), scheme.texts("car", SKOS.notation)) == (
            {"jalopy"},
            {"V1"},
        )
    assert whole.texts(MRI, SKOS.altLabel) == {"MRI"} and "doctor" not in whole.labels()
    assert whole.texts("nitric oxide", SKOS.altLabel) == {"NO"} and rule("nitric oxide", "NO") not in rules(
        thesaurus
    )
    assert whole.texts("oven", SKOS.definition) == {"A hot box."}
    assert Scheme(thesaurus, min_score=0).texts("doctor", SKOS.altLabel) >= {"physician"}
    assert Scheme(thesaurus, accepted=True).labels() == own.labels() | {"oven"}
    assert rules(cars) == {rule("car", "jalopy")}

    cars.merge("jalopy", ["car", "tuk-tuk"]).configure(label="wheels")
    later = Scheme(thesaurus)
    assert (later["jalopy"], later["wheels"]) == (whole["car"], whole["road vehicles"])
    assert (later["jalopy"], DCTERMS.replaces, whole["tuk-tuk"]) in later.graph
    corpus.glossary.judge(forget=["oven"])


def test_a_concept_has_one_label_in_all_of_a_sets_files(corpus, thesaurus):
    scans = corpus.sets.create("scans", ["MRI"], open=True)
    corpus.sets.create("slow_scans", [MRI], broader="scans")
    assert Scheme(scans).parents("MRI") == {"scans", "slow scans"} and MRI not in Scheme(scans).labels()
    corpus.sets.get("slow_scans").delete()
    assert Scheme(thesaurus).texts("MRI", SKOS.altLabel) == {MRI}


def test_what_the_glossary_rejects_is_not_published_unless_a_set_holds_it(corpus, thesaurus):
    corpus.glossary.judge(reject=["MRI"])
    try:
        assert MRI not in Scheme(thesaurus).labels()
        corpus.sets.create("scans", [MRI])
        assert MRI in Scheme(thesaurus).labels()
    finally:
        corpus.glossary.judge(forget=["MRI"])


def test_the_hierarchy_of_sets_stays_whole(corpus):
    top = corpus.sets.create("top")
    middle = corpus.sets.create("middle", broader="top")
    bottom = corpus.sets.create("bottom", broader="middle")
    for broader, code in (("bottom", "circular_sets"), ("top", "circular_sets"), ("none", "set_not_found")):
        with pytest.raises(ApiError) as raised:
            top.configure(broader=broader)
        assert raised.value.code == code
    middle.rename("centre")
    assert bottom.reload().fields["broader"] == "centre"
    middle.delete()
    assert bottom.reload().fields["broader"] == "top"
    assert bottom.configure(broader="").fields["broader"] is None


def test_deleted_text_leaves_linked_names_and_remembered_rules(corpus, thesaurus):
    toxins = corpus.sets.create("toxins", ["ZQT"], open=True)
    assert rule("ZQT", "zyzzyva quokka toxin") in rules(thesaurus) and "zyzzyva" in str(toxins.fields)
    corpus.documents.delete("secret").wait(60)
    assert "zyzzyva" not in str(toxins.reload().fields)
    assert not [one for one in (*thesaurus.rule_changes(), *thesaurus.questions(99)) if "zyzzyva" in str(one)]
    assert "zyzzyva" not in str(rules(thesaurus))
    [change] = thesaurus.rule_changes()
    assert (change["change"], change["reason"], change["term"]) == ("removed", "deleted", None)
    assert b"zyzzyva" not in zstd.decompress(b"".join(corpus.archive()))
