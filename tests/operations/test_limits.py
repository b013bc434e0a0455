"""What is past a limit is refused by name, under a memory cap. The limits on reading are the defaults."""

import gzip
import io
import itertools
import json
import time
import zipfile

import pytest
from backports import zstd

from tests.api.tenants import new_tenant
from tests.leftovers import files_holding
from tests.waiting import eventually


def repeated(piece, megabytes, head=b""):
    """A small file that unpacks to that size."""
    return zstd.compress(head) + zstd.compress(piece * (2**20 // len(piece))) * megabytes


def zipped(name, pieces):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w") as member,
    ):
        for piece in pieces:
            member.write(piece)
    return file.getvalue()


def nested(depth):
    return zipped("inner.zip", [nested(depth - 1)]) if depth > 1 else zipped("a.txt", [b"Ein Satz."])


def entities():
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    return f'<?xml version="1.0"?><!DOCTYPE d [<!ENTITY e0 "ha ">{levels}]><d>&e10;</d>'.encode()


FILES = {
    "lines.jsonl.zst": (lambda: repeated(b" " * 1023 + b"\n", 4096), "expanded_too_large"),
    "large.zip": (lambda: zipped("a.txt", [bytes(2**20)] * 600), "expanded_too_large"),
    "deep.zip": (lambda: nested(20), "archive_too_deep"),
    "long.jsonl.zst": (lambda: repeated(b"Wort ", 400, b'{"text": "'), "document_too_long"),
    "long.csv.zst": (lambda: repeated(b"Wort ", 400, b'id,text\n1,"'), "document_too_long"),
    "deep.json.gz": (lambda: gzip.compress(b'{"text": "a", "b": ' + b"[" * 10**7), "json_too_deep"),
}


@pytest.mark.parametrize("filename", FILES)
def test_a_file_past_a_limit_adds_nothing(tenant, filename):
    content, code = FILES[filename]
    job = tenant.http.post(f"/corpora/c/documents?filename={filename}&wait=60", content=content()).json()
    assert code in (job["error"]["code"], *job["error"].get("skipped_counts", ()))
    assert tenant.http.get("/corpora/c").json()["documents"] == 0


def test_xml_entities_neither_multiply_nor_read_files(tenant, tmp_path):
    (tmp_path / "private.txt").write_text("vertraulich")
    external = (
        f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]><d>Ein Satz. &e;</d>'
    )
    files = {"a.xml": entities(), "b.xml": external.encode(), "c.txt": b"Noch ein Satz."}
    job = tenant.http.post(
        "/corpora/c/documents?wait=60", files=[("files", file) for file in files.items()]
    ).json()
    stored = tenant.http.get("/corpora/c/export").text
    assert job["state"] == "succeeded" and "Noch ein Satz." in stored
    assert "vertraulich" not in stored and len(stored) < 1000


def test_paths_in_an_archive_write_nothing(tenant, tmp_path):
    content = zipped(f"{'../' * 12}{tmp_path}/escaped.txt", [b"Ein Satz."])
    assert tenant.http.post("/corpora/c/documents?filename=a.zip&wait=60", content=content).json()[
        "finished_at"
    ]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("announced", [True, False], ids=["with a length", "chunked"])
def test_an_upload_past_the_limit_leaves_no_file(site, tenant, announced):
    content = bytes(2**23 + 1)
    answer = tenant.http.post(
        "/corpora/c/documents?filename=a.txt", content=content if announced else iter([content])
    )
    assert (answer.status_code, answer.json()["code"]) == (413, "too_large")
    assert answer.headers["Connection"] == "close"  # Or the client's next request would meet a dead one.
    assert not [path for path in site.data.glob("store/corpora/*/*/data*") if path.stat().st_size >= 2**23]


BODIES = {
    "json_too_deep": b'{"seeds": ' + b"[" * 100 + b"]" * 100 + b"}",
    "malformed_json": b"[" * 10**5,
    "list_too_long": b'{"seeds": [' + b'"a",' * 5_000_000 + b'"a"]}',
    "too_large": b'{"seeds": ["' + b"a" * 2**25 + b'"]}',
}


@pytest.mark.parametrize("code", BODIES)
def test_a_body_past_a_limit_is_refused(tenant, code):
    assert tenant.http.post("/corpora/c/expansions", content=BODIES[code]).json()["code"] == code


def test_a_body_of_countless_small_lists_is_refused(tenant):
    body = b'{"seeds": [' + b",".join([b"[" + b"[]," * 90_000 + b"[]]"] * 110) + b"]}"
    assert tenant.http.post("/corpora/c/expansions", content=body).json()["code"] == "list_too_long"


def test_the_limits_on_training_are_the_operators(tenant):
    assert "epochs" in tenant.http.post("/corpora/c/builds", json={"epochs": 8}).json()["detail"]
    assert tenant.http.post("/corpora/c/builds", json={"epochs": 7}).is_success


def test_a_key_that_asks_too_often_is_told_when_to_come_back(operator, tenant):
    answers = (tenant.http.get("/identity") for _ in range(5000))
    allowed = len(list(itertools.takewhile(lambda answer: answer.is_success, answers)))
    refusal = next(answer for answer in answers if not answer.is_success)
    assert allowed >= 45 and (refusal.status_code, refusal.json()["code"]) == (429, "rate_limited")
    assert new_tenant(operator, "read", tenant.workspace).http.get("/identity").is_success
    time.sleep(int(refusal.headers["Retry-After"]))
    assert tenant.http.get("/identity").is_success


def test_a_workspace_with_a_full_queue_holds_up_no_other(operator, tenant, reports_file):
    # No worker here takes English, so these stay unfinished.
    corpus = tenant.client.corpora.create("english", [reports_file], language="en", analyzer="plain")
    jobs = [corpus.build() for _ in range(3)]
    for path in ("builds", "documents?filename=a.txt"):
        refusal = tenant.http.post(f"/corpora/english/{path}", content=b"{}")
        assert (refusal.status_code, refusal.json()["code"]) == (429, "too_many_jobs")
        assert int(refusal.headers["Retry-After"]) > 0
    assert new_tenant(operator).client.corpora.create("other", [reports_file]).fields["documents"]
    jobs[-1].cancel()
    assert tenant.http.post("/corpora/english/builds").status_code == 202


def test_a_large_upload_is_read_in_pieces_and_leaves_no_raw_text(site, tenant, tmp_path):
    address = "piece@example.org"
    rows = [json.dumps({"id": f"d{n}", "text": f"Bericht {n} von {address}. " * 150}) for n in range(300)]
    (tmp_path / "a.jsonl").write_text("\n".join([*rows, "{broken", rows[0]]))
    corpus = tenant.client.corpora.get("c")
    result = corpus.upload([tmp_path / "a.jsonl"], mask=["email"]).wait(120)
    assert [one["source"] for one in result["skipped"]] == ["a.jsonl, line 301", "d0"]
    assert [one["id"] for one in corpus.documents.list()] == [f"d{n}" for n in range(300)]
    assert "piece_reading" in site.log.read_text()
    eventually(lambda: not files_holding(site.data, address), 60)
