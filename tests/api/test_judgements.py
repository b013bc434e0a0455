"""What the judgements of sets, relations and thesauri share: over HTTP, in the client and as commands."""

import json

import pytest

import termloom
from termloom.jobs import submit
from termloom_shared.schemas.sets import MOST_LISTED
from tests.sample import DRUGS, SELLERS

COLLECTIONS = ("sets", "relations", "thesauri")


def refusal(call, *arguments):
    with pytest.raises(termloom.ApiError) as caught:
        call(*arguments)
    return caught.value.status, caught.value.code


@pytest.fixture(params=COLLECTIONS)
def judged(request, reports, name):
    """A resource, one of its subjects, and a function that gives the verdict which its results show."""
    if request.param == "sets":
        resource, subject = reports.sets.create(name, ["cocaine"]), "opium"

        def verdict():
            lists = {"accept": resource.reload().members, "reject": resource.fields["rejected"]}
            return next((verdict for verdict, terms in lists.items() if subject in terms), None)

    elif request.param == "relations":
        resource = reports.relations.create(name, seed_verbs=["sell"])
        subject = next(resource.mentions())["id"]

        def verdict():
            found = {one["id"]: one["judgement"] for one in resource.mentions()}
            return {"accepted": "accept", None: None}[found[subject]] if subject in found else "reject"

    else:
        resource, subject = reports.thesauri.create(name), ("heroin", "smack")

        def verdict():
            found = resource.lookup("heroin")
            related = [item["term"] for entry in found["entries"] for item in entry["related"]]
            return "accept" if "smack" in related else "reject" if found["rejected"] else None

    yield resource, subject, verdict
    resource.delete()


def test_changes_are_numbered_listed_and_undone(judged):
    resource, subject, verdict = judged
    first = resource.judge(accept=[subject], by="one").fields["change"]
    second = resource.judge(reject=[subject], by="two").fields["change"]
    assert (second, resource.version, verdict()) == (first + 1, second, "reject")
    assert (resource.undo(first).fields["change"], verdict()) == (first, "reject")
    assert (resource.undo(by="two").fields["change"], verdict()) == (second, None)
    assert (resource.redo(first).version, verdict()) == (second + 3, "accept")
    listed = [(one["number"], one["by"], one["undone"], one["accepted"]) for one in resource.history()]
    assert listed[:2] == [(second, "two", True, 0), (first, "one", False, 1)]
    assert refusal(resource.undo, second) == (409, "nothing_to_undo")


def test_judges_who_disagree_leave_a_conflict_to_settle(judged):
    resource, subject, verdict = judged
    seen = resource.version
    resource.judge(accept=[subject], by="one", seen=seen)
    assert resource.judge(reject=[subject], by="two", seen=seen).fields["conflicts"] == 1
    [conflict] = resource.conflicts()
    sides = [(conflict[side]["verdict"], conflict[side]["by"]) for side in ("standing", "proposed")]
    assert (sides, verdict()) == ([("accept", "one"), ("reject", "two")], "accept")
    assert conflict["proposed"]["details"] and next(resource.history())["conflicts"] == 1

    assert resource.settle(standing=[conflict["id"]]).fields["conflicts"] == 0
    assert (verdict(), resource.undo().fields["conflicts"]) == ("accept", 1)
    resource.settle(proposed=[conflict["id"]], by="three")
    assert (verdict(), list(resource.conflicts())) == ("reject", [])
    assert refusal(resource.settle, [conflict["id"]]) == (409, "no_such_conflict")


def test_a_new_name_keeps_judgements_and_history(judged, http, name):
    resource, subject, verdict = judged
    old_path, history = resource.path, list(resource.judge(accept=[subject]).history())
    assert resource.rename(f"{name}-new").name == f"{name}-new"
    assert (verdict(), list(resource.history())) == ("accept", history)
    assert http.get(old_path).status_code == 404
    assert refusal(resource.rename, "a/b") == (422, "invalid_request")


def test_relations_and_jobs_follow_a_renamed_set(reports, name):
    sellers, drugs = reports.sets.create(f"{name}-a", SELLERS), reports.sets.create(f"{name}-b", DRUGS[:2])
    relation = reports.relations.create(name, head_set=sellers.name, tail_set=drugs.name, seed_verbs=["sell"])
    assert refusal(drugs.rename, sellers.name) == (409, "set_exists")
    definition = {"head_set": sellers.name, "tail_set": drugs.name, "seed_verbs": ["sell"], "method": "exact"}
    jobs = [submit(reports.transport, relation.path, definition, "PUT"), drugs.grow(4, stop_at_drift=False)]
    drugs.rename(f"{name}-c")
    relation.rename(f"{name}-new")
    for job in jobs:
        job.wait(120)
    assert (relation.reload().fields["tail_set"], relation.fields["method"]) == (drugs.name, "exact")
    assert drugs.reload().fields["size"] == 4
    assert not {name, f"{name}-b"} & {one.name for one in (*reports.sets.list(), *reports.relations.list())}
    for resource in (relation, sellers, drugs):
        resource.delete()


def test_a_verdict_in_another_casing_finds_its_term_or_says_that_it_did_not(cli, reports, name):
    places = reports.sets.create(name, ["Miami", "van"])
    fields = places.judge(reject=["MIAMI", "VAN"]).fields
    assert (fields["members"], fields["rejected"], fields["other_casings"]) == (
        ["van"],
        ["Miami", "VAN"],
        ["van"],
    )
    done = cli("sets", "judge", reports.name, places.undo().name, "--reject", "VAN")
    assert "Left as they were, being other terms in this casing: van." in done.stderr
    places.delete()


@pytest.mark.parametrize("judged", ["thesauri"], indirect=True)
def test_pairs_that_are_typed_in_capitals_edit_the_corpus_s_words(judged):
    def related(word):
        return {item["term"] for entry in thesaurus.lookup(word)["entries"] for item in entry["related"]}

    thesaurus = judged[0]
    assert "truck" in related("van")
    thesaurus.judge(reject=[("VAN", "TRUCK")], add=[("CAR", "AUTO")], accept=[("CAR", "antigen receptor")])
    assert "truck" not in related("van") and thesaurus.lookup("VAN")["rejected"] == ["truck"]
    assert related("car") & {"AUTO", "antigen receptor"} == {"AUTO"}
    thesaurus.judge(forget=[("VAN", "TRUCK")])
    assert "truck" in related("van")


def test_the_answer_on_a_large_set_has_its_lists_only_on_request(client, http, name):
    terms = [f"term {number}" for number in range(MOST_LISTED)]
    large = client.corpora.create(name).sets.create("large", terms)
    answer = http.post(f"{large.path}/judgements", json={"reject": ["other"]}).json()
    assert "members" not in answer
    assert answer["counts"] == {"accepted": MOST_LISTED, "rejected": 1, "undecided": 0}
    assert http.post(f"{large.path}/undo?lists=true").json()["members"] == terms
    assert "members" not in http.get(f"{large.path}?lists=false").json()
    assert (large.redo().fields["rejected"], large.fields["change"]) == (["other"], 2)


@pytest.mark.parametrize("judged", ["thesauri"], indirect=True)
def test_the_commands(cli, reports, judged, name):
    resource, _, verdict = judged

    def run(command, *arguments):
        done = cli("thesauri", command, reports.name, resource.name, *arguments)
        assert done.returncode == 0, done.stderr
        return done

    resource.judge(add=[("heroin", "smack", "narrower")], by="one")
    assert "Conflicts between judges: 1" in run("judge", "smack", "--reject", "heroin", "--seen", 1).stderr
    assert run("conflicts").stdout.splitlines()[1] == "1\tsmack ~ heroin\tadd as narrower by one\treject"
    run("settle", "--proposed", 1, "--by", "two")
    assert verdict() == "reject"
    assert "Undid change 4." in run("undo", "--by", "two").stderr
    assert "Nothing changed." in run("judge", "heroin", "--forget", "zebra").stderr
    assert [one["undone"] for one in json.loads(run("history", "--json").stdout)] == [True, False, False]
    run("rename", f"{name}-new")
    reports.thesauri.get(f"{name}-new").rename(name)


@pytest.mark.parametrize("judged", ["thesauri"], indirect=True)
def test_pairs_conflict_by_what_they_mean_and_are_found_in_another_casing(judged):
    thesaurus, seen = judged[0], judged[0].version
    thesaurus.judge(add=[("LSD", "drug", "broader"), ("AIDS", "aids")], by="one")
    assert thesaurus.judge(add=[("drug", "LSD", "narrower")], seen=seen).fields["conflicts"] == 0
    assert thesaurus.judge(add=[("drug", "LSD", "broader")], seen=seen).fields["conflicts"] == 1
    assert [one["term"] for one in thesaurus.judge(forget=[("lsd", "drug")]).judgements()] == ["aids"]
