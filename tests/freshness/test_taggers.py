import pytest
from sqlalchemy import select

from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.jobs import INTERACTIVE, JobRecord
from tests.freshness.conftest import add_results, causes
from tests.markers import marker_word
from tests.sample import CITIES, DRUGS

TEXT = "The dealer sold cocaine and heroin in Boston."
NOTE = "The dealer sold cocaine in Boston. Mail bob@example.org for black tar today. He hid qzxfoam."


@pytest.fixture
def opened(api):
    """Built, with the open sets `drugs` and `cities`."""
    api.build()
    api.call("PUT", "sets/drugs", {"members": DRUGS[:5], "rejected": ["van", "powder"], "open": True})
    api.call("PUT", "sets/cities", {"members": CITIES[:4], "open": True})
    return api


def tagging(**more):
    return {"sets": ["drugs", "cities"], "documents": [{"text": TEXT}], **more}


def tag(api, **more):
    job = api.run("POST", "taggings", tagging(**more))
    assert job["state"] == "succeeded", job["error"]
    return job["result"]


def texts(result):
    return {(one["set"], one["text"]) for one in result["documents"][0]["mentions"]}


def stored(api, kind="tagger"):
    with api.backends.database.read() as session:
        return set(session.scalars(select(Artifact.id).filter_by(kind=kind)))


def test_taggers_learn_when_they_are_needed_and_only_if_an_input_has_moved(opened):
    opened.settle()
    assert not stored(opened)
    job = opened.call("POST", "taggings", tagging()).json
    opened.work(lambda row: row.queue == INTERACTIVE)
    with opened.backends.database.read() as session:
        parts = session.scalars(select(JobRecord).filter_by(parent_id=job["id"])).all()
    assert [one.queue for one in parts if one.params["part"]["name"] == "tagger"] == ["batch"] * 2
    opened.call("POST", "sets/drugs/judgements", {"accept": ["opium"]})  # It does not start the job over.
    opened.work(lambda row: row.root_id == job["id"])
    assert len(stored(opened)) == 2
    found = opened.get(f"/jobs/{job['id']}")["result"]
    assert texts(found) >= {("drugs", "cocaine"), ("drugs", "heroin"), ("cities", "Boston")}
    assert not found["warnings"]

    first = stored(opened)
    tag(opened)
    opened.settle()
    second = stored(opened)
    assert len(second) == 2 and not first & second

    opened.call("POST", "sets/drugs/judgements", {"reject": ["heroin"]})
    assert ("drugs", "heroin") not in texts(tag(opened, min_confidence=0))
    opened.settle()
    third = stored(opened)
    opened.call("POST", "sets/drugs/judgements", {"undecided": ["hours"]})
    opened.call("POST", "sets/cities/rename", {"name": "towns"})
    opened.call("PUT", "sets/opioids", {"members": ["fentanyl", "morphine"]})  # Kin is no rival.
    tag(opened, sets=["drugs"])
    assert stored(opened) == third

    opened.call("PATCH", "sets/drugs", {"open": False})
    opened.call("DELETE", "sets/towns")
    opened.settle()
    assert not stored(opened)


def test_a_short_text_is_tagged_as_if_all_terms_of_a_large_set_were_looked_for(opened, monkeypatch):
    filler = [marker_word(number) for number in range(603)]
    verdicts = {"accept": [*filler[:302], "Vicodin"], "reject": [*filler[302:], "lozenges"]}
    opened.call("POST", "sets/drugs/judgements", verdicts)
    options = {"documents": [{"text": "He sold vicodin, cocaine and a lozenge."}], "min_confidence": 0}
    [tagged] = tag(opened, **options)["documents"]
    members = {one["text"]: one["member"] for one in tagged["mentions"] if one["set"] == "drugs"}
    assert (members["vicodin"], members["cocaine"]) == ("Vicodin", "cocaine") and "lozenge" not in members
    monkeypatch.setattr("termloom_services.sets.tagging.gazetteer._FEW_MEMBERS", 1000)
    assert tag(opened, **options)["documents"] == [tagged]


def test_an_open_set_without_a_tagger_finds_its_members_and_says_so(api):
    for name, members in (("drugs", DRUGS), ("cities", CITIES)):
        api.call("PUT", f"sets/{name}", {"members": members, "open": name == "drugs"})
    unbuilt = tag(api)
    api.build()
    for result, advice in ((unbuilt, "run a build"), (tag(api, language="de"), "translate")):
        [warning] = result["warnings"]
        assert (warning["source"], warning["code"]) == ("set drugs", "no_tagger")
        assert advice in warning["detail"] and len(texts(result)) == 3


def test_a_relation_takes_its_arguments_from_the_taggers(opened):
    fields = {"head_set": "drugs", "tail_set": "cities", "seed_pairs": [["cocaine", "Denver"]]}
    assert not opened.run("PUT", "relations/found", fields)["error"]
    assert len(stored(opened, "tagged")) == 2

    def heads():
        job = opened.run("POST", "relations/found/extractions", {"text": TEXT, "min_confidence": 0})
        return {one["head"]["text"] for one in job["result"]["mentions"]}

    assert heads() >= {"cocaine", "heroin"}
    opened.call("POST", "sets/drugs/judgements", {"reject": ["heroin", "cocaine"]})
    opened.settle()
    assert heads() & {"cocaine", "heroin"} == {"cocaine"}  # A seed.


def test_a_relation_over_an_open_set_follows_its_rivals(api):
    add_results(api)
    api.call("PUT", "sets/cities", {"members": CITIES[:2]})
    assert not causes(api.get("relations/sells"))
    for method, path, body, cause in (
        ("PATCH", "sets/drugs", {"open": True}, "tail_set"),
        ("POST", "sets/cities/judgements", {"accept": ["Miami"]}, "rivals"),
        ("DELETE", "sets/cities", None, "rivals"),
        ("PATCH", "sets/drugs", {"open": False}, "tail_set"),
    ):
        api.call(method, path, body)
        assert cause in causes(api.get("relations/sells"))
        api.settle()
        assert not causes(api.get("relations/sells"))


def spans(api, query=""):
    found = api.call("GET", f"sets/drugs/mentions?limit=1000{query}")
    if found.status_code == 503:
        api.work(lambda row: row.root_id == found.json["job"])
        found = api.call("GET", f"sets/drugs/mentions?limit=1000{query}")
    assert found.status_code == 200, found.json
    return {(one["document"], one["start"], one["text"]): one for one in found.json["items"]}


def span(words, document="note", text=None):
    start = (text or NOTE).index(words)
    return {"document": document, "start": start, "end": start + len(words)}


def judge(api, **body):
    answer = api.call("POST", "sets/drugs/mention-judgements", body)
    assert answer.status_code == 200, answer.json
    return answer.json


def judged(api):
    found = api.get("sets/drugs/mention-judgements")["items"]
    return {(one["document"], one["start"], one["text"], one["verdict"]) for one in found}


def holders(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]


@pytest.fixture
def noted(api):
    """Like `opened`, with NOTE as the documents `note` and `ann@example.org`."""
    api.upload([{"id": id, "text": NOTE} for id in ("note", "ann@example.org")])
    api.build()
    api.call("PUT", "sets/drugs", {"members": DRUGS[:5], "rejected": ["van", "powder"], "open": True})
    return api


def test_mentions_wait_for_the_tagger_and_a_cursor_keeps_to_its_list(opened):
    assert opened.call("GET", "sets/drugs/mentions/export").json["code"] == "refreshing"
    opened.settle()
    first = opened.get("sets/drugs/mentions?limit=5")
    assert not first["stale"] and all(0.4 <= one["confidence"] <= 1 for one in first["items"])
    assert "heroin" in {text for _, _, text in spans(opened)}

    opened.call("POST", "sets/drugs/judgements", {"reject": ["heroin"]})
    opened.call("POST", "sets/cities/judgements", {"accept": ["Miami"]})
    count = len(opened.refreshes())
    opened.settle()
    assert len(opened.refreshes()) == count
    following = f"sets/drugs/mentions?limit=5&cursor={first['next']}"
    assert causes(opened.get(following)) == ["set", "rivals"]
    assert "heroin" not in {text for _, _, text in spans(opened, "&min_confidence=0")}
    assert opened.call("GET", following).json["code"] == "list_changed"
    opened.settle()
    assert [len(stored(opened, kind)) for kind in ("tagger", "tagged", "set_mentions")] == [1, 1, 1]

    opened.call("PATCH", "sets/drugs", {"open": False})
    assert {one["confidence"] for one in spans(opened).values()} == {1}
    opened.settle()
    assert not stored(opened, "set_mentions")


def test_a_judged_mention_stands_as_judged(noted):
    cocaine, tar = ("note", NOTE.index("cocaine"), "cocaine"), ("note", NOTE.index("black"), "black tar")
    assert cocaine in spans(noted)
    before = noted.get("sets/drugs")
    answer = judge(noted, reject=[span("cocaine")], accept=[span("qzxfoam"), span("tar")], by="ann")
    assert answer["judged_mentions"] == 3
    assert all(answer[name] == before[name] for name in ("members", "rejected", "counts", "size", "rounds"))
    change = judge(noted, accept=[span("black tar")], by="ann")["change"]
    assert ("note", NOTE.index("tar"), "tar", "reject") in judged(noted)
    noted.call("PUT", "sets/drugs", {"members": DRUGS[:6]})
    found = spans(noted, "&min_confidence=0")
    assert cocaine not in found and (found[tar]["confidence"], found[tar]["member"]) == (1, None)
    assert {"black tar", "qzxfoam"} <= {one["term"] for one in noted.get("sets/drugs/new-names")["items"]}
    assert all(one["confidence"] < 1 for one in noted.get("sets/drugs/doubtful-mentions")["items"])
    noted.call("POST", "sets/drugs/judgements", {"reject": ["black tar"]})
    assert tar in spans(noted)
    assert "black tar" not in {one["term"] for one in noted.get("sets/drugs/new-names")["items"]}

    noted.call("POST", "sets/drugs/undo", {"change": change})
    assert ("note", NOTE.index("tar"), "tar") in spans(noted)
    to = {name: span("cocaine")[name] for name in ("start", "end")}
    answer = judge(noted, replace=[span("Mail") | {"to": to}], by="bob", seen=before["version"])
    [conflict] = noted.get("sets/drugs/conflicts")["items"]
    assert (answer["conflicts"], conflict["proposed"]["details"]["text"]) == (1, "cocaine")
    noted.call("POST", "sets/drugs/settlements", {"proposed": [conflict["id"]]})
    assert (spans(noted)[cocaine]["member"], spans(noted)[cocaine]["confidence"]) == ("cocaine", 1)
    assert judge(noted, forget=[span("Mail"), span("cocaine"), span("sold")])["judged_mentions"] == 2

    for body, code in (
        ({"accept": [span("ocaine")]}, "unknown_span"),
        ({"reject": [span("cocaine", "absent")]}, "unknown_span"),
        ({"accept": [span("cocaine") | {"end": 900}]}, "unknown_span"),
        ({"accept": [span("cocaine") | {"end": 1}]}, "invalid_request"),
        ({"accept": [span("tar"), span("black tar")]}, "conflicting_judgements"),
        ({"accept": [span("tar")], "forget": [span("tar")]}, "conflicting_judgements"),
    ):
        assert noted.call("POST", "sets/drugs/mention-judgements", body).json["code"] == code
    noted.call("PATCH", "sets/drugs", {"open": False})
    for route in ("mention-judgements", "estimates"):
        assert noted.call("POST", f"sets/drugs/{route}", {}).json["code"] == "closed_set"
    assert len(judged(noted)) == 2


def test_a_mention_across_a_line_break_outlives_the_deletion_of_another_document(api):
    text = "He sold black\n\ntar in Boston."
    api.upload([{"id": "note", "text": text}, {"id": "other", "text": NOTE}])
    api.build()
    api.call("PUT", "sets/drugs", {"members": DRUGS[:5], "open": True})
    judge(api, accept=[span("black\n\ntar", text=text)])
    before = judged(api)
    api.run("DELETE", "documents/other")
    api.settle()
    assert len(before) == 1 and judged(api) == before


def test_a_judged_mention_follows_its_sentence_and_goes_with_its_text(noted, tmp_path):
    other = "ann@example.org"
    version = judge(noted, accept=[span("black tar"), span("qzxfoam"), span("tar", other)], by="ann")[
        "version"
    ]
    judge(noted, reject=[span("qzxfoam")], by="bob", seen=version - 1)
    assert ("note", NOTE.index("qzxfoam"), "qzxfoam") in spans(noted)

    assert noted.run("DELETE", "documents/note")["state"] == "succeeded"
    assert judged(noted) == {(other, NOTE.index("tar"), "tar", "accept")}
    assert "note" not in {document for document, _, _ in spans(noted)}
    assert "qzxfoam" not in str([noted.get(f"sets/drugs/{route}") for route in ("conflicts", "history")])

    corrected = f"Update. {NOTE.replace('qzxfoam', 'sugar')}"
    noted.upload([{"id": other, "text": corrected}])
    noted.settle()
    moved = (other, corrected.index("tar"), "tar")
    assert judged(noted) == {(*moved, "accept")} and spans(noted)[moved]["confidence"] == 1
    assert noted.get("sets/drugs")["conflicts"] == 0
    noted.settle()
    assert not holders(tmp_path, b"qzxfoam") and holders(tmp_path, b"sugar")

    noted.call("PUT", "", {"mask": ["email"]})
    noted.settle()
    [(document, *place, _)] = judged(noted)
    assert document != other and spans(noted)[document, *place]["confidence"] == 1
    noted.settle()
    assert not holders(tmp_path, b"@example.org")


@pytest.mark.parametrize("members", [[], ["laudanum", "?"]])
def test_a_set_without_a_member_in_the_corpus_has_a_tagger_too(opened, members):
    opened.call("PUT", "sets/drugs", {"members": members})
    for text in ("", " \n", "…", "He sold laudanum."):
        found = {text for name, text in texts(tag(opened, documents=[{"text": text}])) if name == "drugs"}
        assert found == {one for one in members if one in text}
    assert spans(opened) == {}
    assert opened.get("sets/drugs/new-names")["items"] == []
    assert opened.run("POST", "sets/drugs/estimates")["result"]["precision"] is None
