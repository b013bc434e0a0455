"""The glossary over HTTP, the client and the command, on a small manual."""

import csv
import io
import json
import uuid

import pyarrow.parquet as pq
import pytest
import rdflib
from rdflib.namespace import SKOS

import termloom
from tests.sample import reports

DEFINED = "A tuple is a collection of attributes in a fixed order."
PAGES = [
    f"{DEFINED} Each tuple belongs to a table. The planner reads tuples from the heap.",
    "The write-ahead log (WAL) records every change. The server flushes the WAL before a commit.",
    "A checkpoint truncates the WAL. The write-ahead log is kept on the disk. A checkpoint writes tuples.",
    "A trigger fires for each row. The planner scans the table. The heap stores the rows of a table.",
    "The planner chooses an index. An index points to tuples in the heap. A trigger may skip a checkpoint.",
]


@pytest.fixture(scope="module")
def manual(client, tmp_path_factory):
    path = tmp_path_factory.mktemp("manual") / "manual.jsonl"
    pages = [{"id": f"page-{number}", "text": text} for number, text in enumerate(PAGES)]
    path.write_text("\n".join(map(json.dumps, [*pages, *reports(30)])))
    corpus = client.corpora.create(f"manual-{uuid.uuid4().hex[:8]}", [path], language="en")
    corpus.build(dimensions=8, epochs=1).wait(300)
    return corpus


@pytest.fixture
def glossary(manual):
    yield manual.glossary
    manual.glossary.delete()
    for one in list(manual.sets.list()):
        one.delete()


def listed(glossary, **filters):
    return [one["term"] for one in glossary.concepts(**filters)]


def exported(glossary, format, **options):
    return b"".join(glossary.export(format, **options))


def test_a_concept_has_its_names_and_its_definition(manual, glossary):
    log = glossary.lookup("wal")
    assert (log["term"], log["aliases"], log["count"], log["total"]) == ("write-ahead log", ["WAL"], 2, 5)
    assert "WAL" in log["forms"] and "WAL" not in listed(glossary)
    row = glossary.lookup("Tuples")  # The commoner spelling is no label.
    assert (row["term"], row["definition"]) == ("tuple", {"text": DEFINED, "document": "page-0"})
    assert glossary.lookup("zebra") is None
    concepts = list(glossary.concepts(limit=7))
    assert [one["score"] for one in concepts] == sorted((one["score"] for one in concepts), reverse=True)
    assert manual.terms.key_phrases(20).wait(60)["phrases"] == concepts[:20]
    assert listed(glossary, contains="WA", defined=None) == [
        one["term"] for one in concepts if "wa" in " ".join([one["term"], *one["forms"]]).lower()
    ]
    assert listed(glossary, defined=True) == [one["term"] for one in concepts if one["definition"]]


def test_a_verdict_covers_the_concept_and_teaches_the_ranking(manual, glossary):
    before = {one["term"]: one["score"] for one in glossary.concepts()}
    glossary.judge(accept=["tuples", "hot standby"], reject=["WAL"], undecided=["heap"])
    after = {one["term"]: one for one in glossary.concepts()}
    assert [(one["count"], one["score"]) for one in glossary.concepts(accepted=True)] == [(5, 1), (0, 1)]
    assert list(after)[1] == "hot standby" and after["heap"]["verdict"] == "undecided"
    assert listed(glossary, verdict="reject") == ["write-ahead log"] and "write-ahead log" not in after
    assert after["planner"]["score"] != before["planner"]
    phrases = manual.terms.key_phrases(500).wait(60)["phrases"]
    assert {"WAL", "write-ahead log", "hot standby"}.isdisjoint(one["term"] for one in phrases)
    proposals = glossary.proposals(200)
    assert proposals and all(one["verdict"] is None and one["examples"] for one in proposals)

    glossary.judge(forget=["tuple", "write-ahead log", "hot standby", "heap"])
    assert {one["term"]: one["score"] for one in glossary.concepts()} == before
    assert glossary.undo().fields["rejected"] == 1 and glossary.lookup("WAL")["verdict"] == "reject"
    assert glossary.judge(forget=["zebra"]).fields["change"] is None


def test_judges_conflict_over_a_concept_whichever_name_they_use(glossary):
    glossary.proposals()
    seen = glossary.version
    glossary.describe("write-ahead log", by="docs", definition="The journal.")
    glossary.judge(reject=["WAL"], by="search", seen=seen)
    glossary.describe("WAL", by="legal", seen=seen, definition="The log of changes.")
    verdict, definition = glossary.conflicts()
    assert (verdict["proposed"]["verdict"], definition["subject"]) == (
        "reject",
        "write-ahead log (definition)",
    )
    assert glossary.lookup("WAL")["definition"] == {"text": "The journal.", "document": None}
    glossary.settle(standing=[verdict["id"]], proposed=[definition["id"]])
    assert glossary.lookup("WAL")["definition"]["text"] == "The log of changes."
    first = list(glossary.history())[-1]
    assert (first["by"], first["accepted"], first["other"]) == ("docs", 1, 1)
    with pytest.raises(termloom.ApiError, match="judged in two ways"):
        glossary.judge(accept=["triggers"], reject=["trigger"])


def test_people_write_labels_definitions_and_codes_and_take_them_back(glossary):
    plain = glossary.lookup("tuple")
    glossary.describe("tuple", definition="")
    assert glossary.lookup("tuple") == plain | {"definition": None}
    glossary.describe("tuples", label="Record", code="T1", definition=None)
    found = glossary.lookup("record")
    assert (found["term"], found["aliases"], found["code"]) == ("Record", ["tuple"], "T1")
    assert (found["verdict"], found["definition"]) == ("accept", plain["definition"])
    assert glossary.judge(forget=["Record"]).lookup("tuple") == plain


def test_sets_give_it_members_codes_and_synonyms(manual, glossary):
    glossary.judge(accept=["tuple"]).judge(reject=["heap"])
    assert glossary.lookup("row")["verdict"] is None
    stored = manual.sets.create("objects", ["table", "index"]).merge("row", ["tuple"], "R1")
    row = glossary.lookup("tuples")
    assert (row["code"], row["verdict"], row["member_of"]) == ("R1", "accept", ["objects"])
    assert row == glossary.lookup("row") and row["definition"]["text"] == DEFINED
    stored.rename("things")
    assert {"table", "index"} < set(listed(glossary, set="things"))
    with pytest.raises(termloom.ApiError, match="no set named"):
        listed(glossary, set="objects")


def test_every_format_can_be_limited_to_what_people_accepted(glossary):
    glossary.describe("WAL", definition="=1+1", code="W").judge(accept=["tuple"], reject=["heroin"])
    accepted = list(glossary.concepts(accepted=True))
    assert list(map(json.loads, exported(glossary, "jsonl", accepted=True).splitlines())) == accepted
    rows = csv.DictReader(io.StringIO(exported(glossary, "csv", accepted=True).decode()))
    assert {(one["definition"], one["document"]) for one in rows} == {("'=1+1", ""), (DEFINED, "page-0")}
    assert pq.read_table(io.BytesIO(exported(glossary, "parquet")))["term"].to_pylist() == listed(glossary)

    def published(predicate, **options):
        graph = rdflib.Graph().parse(data=exported(glossary, "skos", **options), format="turtle")
        return set(map(str, graph.objects(None, predicate)))

    assert published(SKOS.altLabel, accepted=True) == {"WAL"}
    assert published(SKOS.definition, accepted=True) == {"=1+1", DEFINED}
    assert published(SKOS.prefLabel, min_score=0) == set(listed(glossary))
    sure = {one["term"] for one in glossary.concepts() if one["sure"]}
    assert published(SKOS.prefLabel) == sure and glossary.left_out == len(listed(glossary)) - len(sure) > 0


def test_skos_has_the_sets_above_its_concepts_and_keeps_their_iris(manual, glossary):
    def published():
        graph = rdflib.Graph().parse(data=exported(glossary, "skos", accepted=True), format="turtle")
        iris = {str(label): iri for iri, label in graph.subject_objects(SKOS.prefLabel)}
        labels = {iri: label for label, iri in iris.items()}
        return iris, {(labels[low], labels[high]) for low, high in graph.subject_objects(SKOS.broader)}

    manual.sets.create("objects", ["trigger"])
    manual.sets.create("cities", ["Boston"])
    manual.sets.create("tuples", ["heap"]).configure(broader="objects")
    glossary.judge(accept=["heap", "tuple"])
    before, links = published()
    assert (set(before), links) == ({"heap", "tuple", "objects"}, {("heap", "tuple"), ("tuple", "objects")})
    glossary.describe("heap", label="heap file")
    assert published()[0]["heap file"] == before["heap"]


def test_it_can_be_judged_before_a_build_and_read_only_after(client, name):
    glossary = client.corpora.create(name).glossary
    assert (glossary.version, list(glossary.history()), list(glossary.conflicts())) == (0, [], [])
    with pytest.raises(termloom.ApiError, match="no model yet"):
        glossary.proposals()
    assert glossary.judge(accept=["tuple"]).rename("terms").reload().fields["accepted"] == 1
    assert client.corpora.get(name).glossary.name == "terms"
    client.corpora.get(name).delete()


def test_a_review_stores_each_answer_and_the_commands_show_them(cli, manual, glossary, tmp_path):
    first, second, third = (one["term"] for one in glossary.proposals(3))
    review = cli("glossary", "review", manual.name, "-n", 3, typed="y\nb\nn\nd\nMy words.\nu\nq\n")
    assert review.returncode == 0 and "1 accepted and 1 rejected" in review.stderr
    verdicts = [glossary.lookup(term)["verdict"] for term in (first, second, third)]
    assert verdicts == ["reject", "accept", "undecided"]
    assert "My words." in cli("glossary", "list", manual.name, "--accepted").stdout
    assert "Undid change 5" in cli("glossary", "undo", manual.name).stderr
    assert cli("glossary", "export", manual.name, "-o", tmp_path / "g.ttl").returncode == 0
    assert '"My words."@en' in (tmp_path / "g.ttl").read_text()
