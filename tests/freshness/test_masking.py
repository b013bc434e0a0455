"""What becomes of judgements and earlier results when a corpus gets a mask."""

import pytest

from tests.freshness.conftest import add_results

ADDRESS = "vorzik@example.org"
MAIL = {
    "id": ADDRESS,
    "text": f"It rained. The gang sold heroin to {ADDRESS} in Boston. The dealer sold opium.",
}


@pytest.fixture
def api(api):
    api.upload([MAIL])
    add_results(api)
    return api


def mentions(api):
    found = api.get("relations/sells/mentions?min_confidence=0&limit=1000")["items"]
    return {one["tail"]["text"]: one for one in found if one["document"][0] in "v*"}


def test_judgements_move_to_the_masked_sentences(api):
    before = mentions(api)
    verdicts = {"accept": [before["heroin"]["id"]], "reject": [before["opium"]["id"]]}
    api.run("POST", "relations/sells/judgements", verdicts)
    api.call("PUT", "", {"mask": ["email"]})
    api.settle()

    assert api.get("relations/sells")["judgements"] == {"accepted": 1, "rejected": 1, "unmatched": 0}
    after = mentions(api)["heroin"]
    assert (after["judgement"], "to ***" in after["sentence"]) == ("accepted", True)
    shown = str([api.get(f"relations/sells/{path}") for path in ("judgements", "history")])
    assert "vorzik" not in shown and before["heroin"]["id"] not in shown
    api.run("POST", "relations/sells/undo", {})
    assert api.get("relations/sells/judgements")["items"] == []


def test_earlier_results_are_masked_before_the_masking_job_has_run(api):
    job = api.run("POST", "relations/sells/extractions", {"text": MAIL["text"]})
    assert ADDRESS in str(job)
    api.call("PUT", "", {"mask": ["email"]})
    for path in ("/jobs?limit=100", f"/jobs/{job['id']}"):
        shown = api.call("GET", path).text
        assert "sold heroin to ***" in shown and "vorzik" not in shown
