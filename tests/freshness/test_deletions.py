"""Deleted text leaves every answer at once, and then the disk."""

import json

import pytest

from tests.freshness.conftest import add_results, causes
from tests.sample import reports

# Only this document has "zorblax" and "quuxly", or the phrase "stolen powder", whose words others have too.
SECRET = {
    "id": "dossier",
    "text": "The dealer quuxly sold heroin in Denver. The gang sold zorblax in Boston. "
    "Officers seized 3 kilograms of zorblax in Miami. Doctors treated 4 patients for an overdose of zorblax. "
    "The search found zorblax and cocaine inside a van. A laboratory confirmed that the powder was zorblax. "
    "Police stopped the stolen powder. The courier sold stolen powder in Miami.",
}
MARKERS = ("zorblax", "quuxly", "stolen powder", "dossier")
READS = (
    *("concordance?term=heroin&limit=1000", "concordance?term=Zorblax", "terms?limit=1000&fragments=true"),
    *("completions?prefix=zor", "/jobs?limit=1000", "documents?limit=1000", "export"),
    *(f"sets/drugs{path}" for path in ("", "/members", "/mentions?limit=1000", "/history")),
    *(f"relations/sells/{path}?limit=100" for path in ("mentions", "pairs", "questions", "judgements")),
    *("relations/sells/patterns?status=judged", "thesauri/t/entries?limit=1000"),
    "thesauri/t/lookup?word=zorblux",
)
EXPORTS = (
    *("export?format=text", "terms/export", "sets/drugs/export", "sets/drugs/mentions/export"),
    *("relations/sells/export", "thesauri/t/export"),
)


def holders(api, paths):
    answers = {path: api.call("GET", path) for path in paths}
    assert {answer.status_code for answer in answers.values()} == {200}
    return {
        path for path, answer in answers.items() if any(marker in answer.text.lower() for marker in MARKERS)
    }


def stored_markers(tmp_path):
    contents = [path.read_bytes().lower() for path in tmp_path.rglob("*") if path.is_file()]
    return {marker for marker in MARKERS if any(marker.encode() in content for content in contents)}


@pytest.fixture
def api(api):
    """Growth has taken a name from the secret, and a mention and a pattern of it have been judged."""
    api.upload([SECRET])
    add_results(api)
    assert "zorblax" in json.dumps(
        api.run("POST", "sets/drugs/growths", {"size": 12, "stop_at_drift": False})
    )
    api.settle()
    mentions = api.get("relations/sells/mentions?min_confidence=0&limit=1000")["items"]
    [judged] = [one for one in mentions if "quuxly" in one["sentence"]]
    api.run("POST", "relations/sells/judgements", {"accept": [judged["id"], judged["pattern_id"]]})
    return api


def test_deleted_text_leaves_every_answer_at_once_and_then_the_disk(api, tmp_path):
    proposals = api.run("POST", "expansions", {"seeds": ["cocaine", "heroin"], "limit": 30})
    untouched = api.run("POST", "expansions", {"seeds": ["Chicago", "Seattle"], "limit": 1})
    typo = api.run("POST", "expansions", {"seeds": ["zorblux"]})
    api.run("POST", "key-phrases", {})
    api.run("POST", "relations/sells/extractions", {"text": SECRET["text"]})
    vectors = api.run("POST", "vector-exports", {})["result"]["id"]
    assert "zorblax" in typo["error"]["detail"]
    assert holders(api, READS) == set(READS)
    assert holders(api, EXPORTS) == set(EXPORTS)
    assert stored_markers(tmp_path) == set(MARKERS)

    assert api.run("DELETE", "documents/dossier")["result"]["deleted"] == 1
    during = api.run("POST", "sets/drugs/expansions", {"limit": 30})["result"]
    assert (bool(during["candidates"]), causes(during)) == (True, ["documents_deleted"])
    assert holders(api, (*READS, "relations/sells/patterns", "thesauri/t/lookup?word=heroin")) == set()
    assert causes(api.get("")) == causes(api.get("relations/sells")) == ["documents_deleted"]
    assert api.call("GET", f"vector-exports/{vectors}").status_code == 404
    assert {api.call("GET", path).json["code"] for path in (*EXPORTS, "archive")} == {"refreshing"}

    api.settle()
    assert holders(api, (*READS, *EXPORTS)) == set()
    assert stored_markers(tmp_path) == set()
    assert (api.get("")["up_to_date"], api.get("")["model"]["settings"]["dimensions"]) == (True, 8)
    # Only what quoted the document has gone.
    kept = api.get(f"/jobs/{proposals['id']}")["result"]
    terms = [[one["term"] for one in result["candidates"]] for result in (proposals["result"], kept)]
    assert (kept["purged"], "opium" in terms[1], set(terms[1]) < set(terms[0])) == (True, True, True)
    assert (
        api.get(f"/jobs/{untouched['id']}")["result"]["candidates"][0]["term"]
        == untouched["result"]["candidates"][0]["term"]
    )
    verdicts = api.get("relations/sells/judgements")["items"]
    assert [(one["judgement"], one["document"]) for one in verdicts] == [("accepted", None)] * 2


def test_what_a_person_judged_or_the_new_text_has_stays(api):
    api.call("POST", "sets/drugs/judgements", {"accept": ["stolen powder"]})
    api.run("PUT", "documents/dossier", {"text": "Nothing else. The gang sold zorblax in Boston."})
    assert api.get("concordance?term=zorblax")["total"] == 0  # The old offsets would mark other characters.
    api.settle()
    [line] = api.get("concordance?term=zorblax")["items"]
    assert api.get("documents/dossier")["text"][line["start"] : line["end"]] == "zorblax"
    assert {"zorblax", "stolen powder"} <= set(api.get("sets/drugs")["members"])


def test_an_upload_loses_its_reports_on_documents_that_were_deleted_after_it(api):
    text = "Le café de la gare a été fermé après une enquête très détaillée."
    uploads = [
        api.run("POST", f"documents?filename={name}", data=f"{text} {number}".encode("cp1252"))
        for number, name in enumerate(("roe.txt", "doe.txt", "doe.txt"))
    ]
    assert all(job["result"]["warnings"] for job in uploads)
    api.run("DELETE", "documents/roe.txt")
    for _ in range(2):  # Before the purge, and after it.
        first, _, last = (api.get(f"/jobs/{job['id']}")["result"] for job in uploads)
        assert (first["warnings"], first["purged"], last) == ([], True, uploads[-1]["result"])
        api.settle()


def test_a_batch_job_waits_for_the_purge(api):
    api.run("DELETE", "documents/dossier")
    job = api.call("POST", "key-phrases", {}).json
    api.work()
    result = api.get(f"/jobs/{job['id']}")["result"]
    assert (result["model"]["number"], result["stale"], "purged" in result) == (2, [], False)


def test_deleting_the_last_document_withdraws_everything(api, tmp_path):
    everything = ["dossier", *(one["id"] for one in reports(40))]
    api.run("POST", "deletions", {"ids": everything})
    assert api.get("terms")["items"] == api.get("relations/sells/pairs")["items"] == []
    api.call("POST", f"/jobs/{api.refreshes()[0]['id']}/cancel")
    api.settle()
    assert (api.get("")["model"], api.get("models")["items"]) == (None, [])
    assert api.get("relations/sells")["error"]["code"] == api.get("thesauri/t")["error"]["code"] == "no_model"
    assert stored_markers(tmp_path) == set()

    api.upload([{"id": "one", "text": "The gang sold opium."}])
    api.build()
    assert [pair["tail"] for pair in api.get("relations/sells/pairs")["items"]] == ["opium"]
