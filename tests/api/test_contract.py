"""The conventions that all routes share."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.sample import write_reports


def problem(response, status):
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    return response.json()


@pytest.mark.parametrize(("header", "code"), [("", "missing_key"), ("Bearer wrong", "invalid_key")])
def test_calls_need_a_key(http, header, code):
    assert problem(http.get("/corpora", headers={"Authorization": header}), 401)["code"] == code


def test_a_url_that_is_too_long_gets_a_problem_too(http):
    assert problem(http.get("/corpora", params={"cursor": "x" * 9000}), 414)["code"] == "url_too_long"


def test_health_and_the_reference_need_no_key_and_no_other_host(server):
    with httpx.Client(base_url=server.url, trust_env=False) as anonymous:
        assert anonymous.get("/v1/health").status_code == 200
        assert "/v1/corpora/{corpus}/builds" in anonymous.get("/v1/openapi.json").json()["paths"]
        assert "//" not in anonymous.get("/v1/docs").text
        assert anonymous.get("/v1/docs/swagger-ui-bundle.js").status_code == 200


def test_malformed_json_is_named(http):
    assert problem(http.post("/corpora", content=b'{"name": '), 400)["code"] == "malformed_json"


@pytest.mark.parametrize(
    ("body", "field"),
    [({"name": "a/b"}, "name"), ({"name": "x", "langauge": "en"}, "langauge"), ([], "body"), ({}, "name")],
)
def test_an_invalid_body_names_the_field(http, body, field):
    assert problem(http.post("/corpora", json=body), 422)["detail"].startswith(f"{field}: ")


def test_an_unknown_query_parameter_is_refused(http, reports):
    answer = http.post(f"{reports.path}/documents?filename=a.txt&masks=email", content="Ask ann@example.org.")
    assert (
        answer.status_code == 422 and "'masks'" in answer.json()["detail"] and "mask_patterns" in answer.text
    )
    assert (
        http.get(f"{reports.path}/terms?limit=1").json()["model"]["number"]
        == reports.fields["model"]["number"]
    )


def test_a_build_names_the_uploads_that_failed_since_the_last_one(http, client, name):
    corpus = client.corpora.create(name, language="en", analyzer="plain")
    corpus.documents.put("a", "The dealer sold cocaine.")
    failed = http.post(f"{corpus.path}/documents?filename=a.jsonl", content="{oops").json()["id"]
    assert [failed in repr(corpus.build().wait(120)["notes"]) for _ in range(2)] == [True, False]


def test_a_body_is_read_whatever_its_content_type(http, name):
    assert http.post("/corpora", content=f'{{"name": "{name}"}}').json()["name"] == name


def test_unknown_names_are_not_found(http):
    assert problem(http.post("/corpora/absent/builds", json={}), 404)["code"] == "corpus_not_found"
    assert problem(http.get("/jobs/absent"), 404)["code"] == "job_not_found"
    assert problem(http.get("/absent"), 404)["code"] == "not_found"


def test_work_that_comes_too_early_says_what_is_missing(http, name, reports_file):
    http.post("/corpora", json={"name": name, "language": "en"})
    assert problem(http.post(f"/corpora/{name}/expansions", json={"seeds": ["a"]}), 409)["code"] == "no_model"
    assert http.post(f"/corpora/{name}/builds?wait=60").json()["error"]["code"] == "no_documents"
    http.post(f"/corpora/{name}/documents?filename=r.jsonl", content=reports_file.read_bytes())
    assert http.post(f"/corpora/{name}/trainings?wait=60").json()["error"]["code"] == "not_preprocessed"


def test_an_idempotency_key_makes_one_thing(http, name):
    def post(path, key, **body):
        return http.post(path, headers={"Idempotency-Key": f"{name}-{key}"}, **body)

    assert [post("/corpora", 1, json={"name": name}).status_code for _ in range(2)] == [201, 201]
    assert problem(post("/corpora", 2, json={"name": name}), 409)["code"] == "corpus_exists"
    path = f"/corpora/{name}/documents?filename=a.txt"
    assert len({post(path, 3, content=b"One text.").json()["id"] for _ in range(2)}) == 1
    assert problem(post(path, 3, content=b"Another text."), 422)["code"] == "idempotency_key_reused"


def test_lists_are_paged(http, client, name):
    for number in range(3):
        client.corpora.create(f"{name}-{number}")
    assert len(http.get("/corpora?limit=2").json()["items"]) == 2
    names = [corpus["name"] for corpus in client.transport.items("/corpora", {"limit": 2})]
    assert [found for found in names if found.startswith(name)] == [f"{name}-{number}" for number in range(3)]
    assert problem(http.get("/corpora?cursor=nonsense"), 422)["code"] == "invalid_cursor"


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("empty.txt", b""),
        ("noise.txt", bytes(range(256)) * 40),
        ("cut.zip", b"PK\x03\x04cut"),
        ("bad.jsonl", b"{"),
    ],
    ids=["empty", "binary", "broken archive", "malformed JSON"],
)
def test_an_unreadable_upload_fails_and_harms_nothing(http, reports, filename, content):
    job = http.post(f"{reports.path}/documents?filename={filename}&wait=60", content=content).json()
    assert (job["state"], job["error"]["code"]) == ("failed", "nothing_readable")
    assert filename in job["error"]["detail"]
    assert reports.reload().fields["up_to_date"]


def test_an_upload_that_breaks_off_makes_no_job(server, client, name):
    client.corpora.create(name)
    address = httpx.URL(server.url)
    head = f"POST /v1/corpora/{name}/documents?filename=a.txt HTTP/1.1\r\nHost: x\r\nContent-Length: 999\r\n"
    with socket.create_connection((address.host, address.port)) as connection:
        connection.sendall(f"{head}Authorization: Bearer {server.key}\r\n\r\nHalf of a text.".encode())
        connection.shutdown(socket.SHUT_WR)
        assert b" 400 " in connection.recv(100)
    assert list(client.jobs.list(name)) == []


def test_long_polls_leave_room_for_other_requests_and_wake_on_cancel(http, client, reports, name, tmp_path):
    corpus = client.corpora.create(name, [write_reports(tmp_path / "many.jsonl", 3000)], language="en")
    *earlier, last = [corpus.build(seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(60) as pool:
        polls = [pool.submit(http.get, f"/jobs/{last.id}?wait=60") for _ in range(60)]
        time.sleep(0.5)
        assert reports.expand(["cocaine", "heroin"], timeout=30).candidates
        assert not any(poll.done() for poll in polls)
        last.cancel()
        assert {poll.result(20).json()["state"] for poll in polls} == {"cancelled"}
    corpus.delete()
    assert problem(http.get(f"/jobs/{earlier[0].id}"), 404)
