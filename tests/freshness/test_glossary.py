"""The glossary is ranked for a reader, follows its inputs, and gives up deleted text at once."""

import json

import pytest

from tests.freshness.conftest import causes
from tests.freshness.test_deletions import SECRET, holders, stored_markers

DEFINED = "Heroin is a quuxly refined opiate that is made from morphine."
READS = ("glossary/concepts?limit=1000", "glossary/proposals?limit=200", "/jobs?limit=1000")


def read(api, path):
    """Asks, lets the refresh run, and asks again."""
    for _ in range(3):
        api.call("GET", path)
        api.work()
    return api.get(path)


def concept(api, term):
    return next(iter(read(api, f"glossary/concepts?term={term}")["items"]), None)


@pytest.fixture
def api(api):
    api.upload([SECRET | {"text": f"{DEFINED} {SECRET['text']}"}])
    api.build()
    return api


def test_it_is_ranked_only_for_a_reader_and_later_pages_keep_to_the_first(api):
    api.call("POST", "glossary/judgements", {"accept": ["van"]})
    api.settle()
    assert api.refreshes() == []
    assert api.call("GET", "glossary/concepts").json["code"] == "refreshing"
    first = read(api, "glossary/concepts?limit=2")
    assert (first["items"][0]["term"], first["version"], first["stale"]) == ("van", 1, [])

    api.call("POST", "glossary/judgements", {"reject": ["van"]})
    api.call("PUT", "sets/drugs", {"members": ["heroin"]})
    following = f"glossary/concepts?cursor={first['next']}"
    assert (causes(api.get(following)), api.get(following)["version"]) == (["judgements", "sets"], 1)
    assert concept(api, "heroin")["member_of"] == ["drugs"]
    assert api.call("GET", following).json["code"] == "list_changed"
    assert len(api.refreshes()) == 2


def test_a_deleted_document_takes_its_terms_and_definitions_along_at_once(api, tmp_path):
    api.call("POST", "glossary/judgements", {"describe": [{"term": "cocaine", "definition": "A powder."}]})
    assert concept(api, "heroin")["definition"] == {"text": DEFINED, "document": "dossier"}
    job = api.run("POST", "key-phrases", {"limit": 500})
    assert holders(api, READS) == set(READS)

    api.run("DELETE", "documents/dossier")
    assert holders(api, READS) == set()
    assert api.call("GET", "glossary/export").json["code"] == "refreshing"
    for _ in range(2):  # Before the purge, and after it.
        [heroin], [cocaine] = (
            api.get(f"glossary/concepts?term={one}")["items"] for one in ("heroin", "cocaine")
        )
        assert (heroin["definition"], cocaine["definition"]["text"]) == (None, "A powder.")
        phrases = {one["term"]: one for one in api.get(f"/jobs/{job['id']}")["result"]["phrases"]}
        assert phrases[heroin["term"]]["definition"] is None
        api.settle()
        assert stored_markers(tmp_path) == set()
        read(api, "glossary/concepts")
    assert holders(api, (*READS, "glossary/export")) == set()


def test_erasing_it_takes_what_people_typed_off_the_disk(api, tmp_path):
    api.call("POST", "glossary/judgements", {"describe": [{"term": "van", "definition": "A xyzzy wagon."}]})
    assert "xyzzy" in json.dumps(concept(api, "van"))
    assert api.call("DELETE", "glossary").status_code == 204
    api.settle()
    assert not [one for one in tmp_path.rglob("*") if one.is_file() and b"xyzzy" in one.read_bytes()]
    assert (api.get("glossary")["version"], api.get("glossary/history")["items"]) == (0, [])
    assert "xyzzy" not in json.dumps(concept(api, "van"))
