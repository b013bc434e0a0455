import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

import termloom


@pytest.fixture
def flaky():
    """A server that hangs up, then asks for a retry, then answers."""
    keys = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            keys.append(self.headers["Idempotency-Key"])
            if len(keys) > 1:
                self.send_response(503 if len(keys) == 2 else 201)
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(json.dumps({"name": "made"}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", keys
        server.shutdown()


def test_retries_share_one_idempotency_key(flaky):
    url, keys = flaky
    client = termloom.Client(url, "key")
    assert client.corpora.create("made").name == "made"
    client.corpora.create("made")
    assert keys[0] == keys[1] == keys[2] != keys[3]


def test_an_upgrade_is_waited_for_beyond_the_retries(monkeypatch):
    def send(*_, **__):
        return answers.pop(0)

    headers = {"Content-Type": "application/problem+json", "Retry-After": "0"}
    problem = {"status": 503, "code": "refreshing", "detail": "Try again soon."}
    answers = [
        *[httpx.Response(503, json=problem, headers=headers)] * 5,
        httpx.Response(200, json={"name": "c"}),
    ]
    monkeypatch.setattr(httpx.Client, "send", send)
    with pytest.raises(termloom.ApiError, match="Try again soon"):
        termloom.Client("http://127.0.0.1", "key", retries=0).corpora.get("c")
    assert termloom.Client("http://127.0.0.1", "key", retries=1).corpora.get("c").name == "c"


def test_an_absent_server_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(termloom.ConnectionFailed, match=url):
            termloom.Client(url, "key", retries=1).health()


def test_a_refused_request_differs_from_a_failed_job(client, reports):
    with pytest.raises(termloom.ApiError) as refused:
        client.corpora.get("absent")
    assert (refused.value.status, refused.value.code) == (404, "corpus_not_found")
    with pytest.raises(termloom.JobFailed) as failed:
        reports.expand(["cocain"])
    assert (failed.value.code, "cocaine" in failed.value.detail) == ("unknown_seeds", True)


def test_a_job_outlasts_a_timeout_and_can_be_cancelled(client, name, reports_file):
    corpus = client.corpora.create(name, [reports_file], language="en")
    job = corpus.build()
    with pytest.raises(termloom.JobTimeout):
        job.wait(timeout=0.01)
    assert [found.id for found in client.jobs.list(name, unfinished=True)] == [job.id]
    with pytest.raises(termloom.JobFailed, match="cancelled"):
        job.cancel().wait()
    job.delete()
    assert [found.kind for found in client.jobs.list(name)] == ["upload"]
