"""Slips of the hand, and deletions that overtake what was sent before them."""

import pytest

from termloom_shared.choices import BUILT_IN_ANALYZERS, check_analyzer, check_language
from termloom_shared.errors import InvalidInput


@pytest.mark.parametrize(
    ("method", "path", "body", "advice"),
    [
        ("POST", "/corpora", {"name": "slip", "analyzer": "plian"}, "Did you mean plain?"),
        ("PUT", "/corpora/slip", {"analyzer": "mine"}, "spacy, stanza, plain"),
        ("POST", "/corpora", {"name": "slip", "language": "qq"}, "ISO 639"),
        ("PUT", "/corpora/slip", {"language": "jp"}, "Did you mean ja?"),
        (
            "POST",
            "/corpora/slip/taggings",
            {"sets": ["a"], "documents": [{"text": "a"}], "language": "qq"},
            "ISO 639",
        ),
        (
            "POST",
            "/webhooks",
            {"url": "https://hooks.example.com", "kinds": ["biuld"]},
            "Did you mean build?",
        ),
        ("GET", "/jobs?kind=tokenization", None, "The kinds are: build"),
    ],
)
def test_a_name_that_does_not_exist_is_refused_with_the_choices(http, method, path, body, advice):
    answer = http.request(method, path, json=body)
    assert (answer.status_code, advice in answer.json()["detail"]) == (422, True), answer.text
    assert http.get("/corpora/slip").status_code == 404


def test_every_real_language_and_a_workers_plugin_pass():
    for tag in ("en", "deu", "ger", "yue", "gsw", "und", "pt-BR", "zh_Hant", "EN"):
        check_language(tag)
    check_analyzer("Plaine", {*BUILT_IN_ANALYZERS, "plaine"})
    check_analyzer("nl_core_news_lg", BUILT_IN_ANALYZERS)
    check_analyzer("mine", on_workers=())  # None has started yet.
    with pytest.raises(InvalidInput):
        check_analyzer("plian", on_workers=())


UPLOADS = {
    "sets": ("POST", "/imports", b"heroin\n"),
    "word-lists": ("PUT", "", b"heroin\n"),
    "vectors": ("PUT", "", b"1 2\nheroin 1 1\n"),
}


@pytest.fixture(params=UPLOADS)
def upload(request, http, client, name):
    """The path of a thing, and a function that sends a file for it."""
    method, route, content = UPLOADS[request.param]
    corpus = client.corpora.create(name, language="en")
    path = f"{corpus.path}/{request.param}/doomed"

    def send(wait=0, meanwhile=None):
        def body():
            yield content
            if meanwhile:
                yield bytes(2**25)  # More than sockets hold, so the server has begun to read.
                meanwhile()

        return http.request(method, path + route, params={"filename": "a.txt", "wait": wait}, content=body())

    yield path, send
    corpus.delete()


@pytest.mark.parametrize("exists", [True, False])
def test_what_is_deleted_while_its_job_is_under_way_stays_deleted(http, upload, exists):
    path, send = upload
    if exists:
        assert send(60).json()["state"] == "succeeded"
    jobs = [send().json()["id"] for _ in range(4)]
    assert http.delete(path).status_code == 204
    for job in (http.get(f"/jobs/{job}", params={"wait": 60}).json() for job in jobs):
        assert job["state"] == "succeeded" or job["error"]["code"].endswith("_deleted")
    assert http.get(path).status_code == 404


def test_a_set_made_anew_gets_nothing_from_the_growth_of_the_old_one(http, reports, name):
    old = reports.sets.create(name, ["cocaine", "heroin"])
    jobs = [http.post(f"{old.path}/growths", json={"size": 20}).json()["id"] for _ in range(3)]
    old.delete()
    reports.sets.create(name, ["truck"])
    for job in jobs:
        assert http.get(f"/jobs/{job}", params={"wait": 60}).json()["finished_at"]
    assert reports.sets.get(name).members == ["truck"]


def test_what_is_deleted_while_its_file_arrives_stays_deleted(http, upload):
    path, send = upload
    assert send(60).json()["state"] == "succeeded"
    answer = send(60, meanwhile=lambda: http.delete(path))
    assert (answer.status_code, answer.json()["code"]) == (409, "deleted_meanwhile")
    assert http.get(path).status_code == 404
