"""Uploads that are read in pieces, with each job run by hand."""

import gzip
import json
from random import Random

import httpx
import pytest
from sqlalchemy import select

from termloom_shared.outages import Outage
from termloom_shared.records.corpora import Shard, ShardState
from termloom_shared.records.jobs import JobRecord, JobState
from termloom_worker import staging
from tests.awkward_uploads import awkward_upload
from tests.leftovers import files_holding
from tests.shared.conftest import backends  # noqa: F401
from tests.worker.test_masking_order import ADDRESS, CORPUS, EMAIL, desk  # noqa: F401

PIECE_BYTES = 12_000


def rows(count=300, first=0, remark="fine"):
    texts = (
        {"id": f"d{n}", "text": f"Report {n} of {ADDRESS} is {remark}. " * 3} for n in range(first, count)
    )
    return "".join(f"{json.dumps(row)}\n" for row in texts).encode()


class Uploads:
    def __init__(self, desk):  # noqa: F811
        self.desk, self.http, self.backends = desk, desk.http, desk.backends
        self.backends.settings.upload_piece_bytes = PIECE_BYTES
        self.kinds = []

    def send(self, files, corpus=CORPUS, **options):
        request = httpx.Request("POST", "http://unused", files=[("files", one) for one in files])
        body = {"data": request.read(), "content_type": request.headers["content-type"]}
        return self.http.post(f"{corpus}/documents", query_string=options, **body).json["id"]

    def queued(self, job_id):
        with self.backends.database.read() as session:
            jobs = select(JobRecord).filter_by(root_id=job_id, state=JobState.QUEUED)
            return session.scalars(jobs.order_by(JobRecord.number.desc())).all()

    def finish(self, job_id):
        """The last piece is read first."""
        while jobs := self.queued(job_id):
            self.kinds.append(jobs[0].kind)
            self.desk.run(jobs[0].id)
        return self.http.get(f"/v1/jobs/{job_id}").json

    def add(self, content, name="a.jsonl", **options):
        return self.finish(self.send([(name, content)], **options))

    def documents(self, corpus=CORPUS):
        files = [one["file"] for one in self.http.get(f"{corpus}/documents?limit=1000").json["items"]]
        return files, self.http.get(f"{corpus}/export").text.splitlines()

    def shards(self):
        with self.backends.database.read() as session:
            live = select(Shard.id, Shard.documents_id, Shard.live_rows).filter_by(state=ShardState.LIVE)
            return session.execute(live.order_by(Shard.position)).all()


@pytest.fixture
def uploads(desk):  # noqa: F811
    return Uploads(desk)


@pytest.mark.parametrize("seed", range(3))
def test_a_run_of_uploads_ends_as_if_each_were_read_in_one_go(uploads, seed):
    random, whole = Random(seed), "/v1/corpora/whole"
    uploads.http.put(whole, json={"language": "en"})
    for _ in range(2):
        files, options = awkward_upload(random)
        options.pop("mask", None)  # Masked ids differ between corpora.
        files.append(("rows.jsonl", rows().decode().encode(options.get("encoding", "utf-8"))))
        for sent in (files, [(name, content[: len(content) * 9 // 10]) for name, content in files[-1:]]):
            options["on_conflict"] = random.choice([None, "keep", "merge", "replace"])
            outcomes = []
            for corpus, piece_bytes in ((CORPUS, 3 * PIECE_BYTES), (whole, 2**30)):
                uploads.backends.settings.upload_piece_bytes = piece_bytes
                job = uploads.finish(uploads.send(sent, corpus, **options))
                outcomes.append((job["state"], job["result"], job["error"], uploads.documents(corpus)))
            assert outcomes[0] == outcomes[1]
    assert "piece_reading" in uploads.kinds and uploads.documents()[0]


def test_a_file_that_comes_again_adds_one_shard_of_its_changes(uploads):
    uploads.add(rows())
    before = uploads.shards()
    changed = rows(1, 0, "late") + rows(299, 1) + rows(300, 299, "late")
    result = uploads.add(changed)["result"]
    assert (result["replaced"], result["unchanged"]) == (2, 298)
    *kept, new = uploads.shards()
    assert len(kept) > 2 and [one[:2] for one in kept] == [one[:2] for one in before] and new.live_rows == 2
    assert ["late" in line for line in uploads.documents()[1][-3:]] == [False, True, True]


def test_an_upload_that_breaks_off_while_storing_shows_nothing_and_goes_on(uploads, monkeypatch):
    def first_only(shard, session, state, add=staging.NewShard.add):
        if shard.record.position > 1:
            monkeypatch.setattr(staging.NewShard, "add", add)
            seen.append(uploads.documents())
            raise Outage("The database is away")
        add(shard, session, state)

    seen = []
    monkeypatch.setattr(staging.NewShard, "add", first_only)
    assert uploads.add(rows())["result"]["added"] == 300 == len(uploads.documents()[1])
    assert seen == [([], [])] and uploads.kinds.count("piece_reading") == len(uploads.shards())


def test_a_cancelled_upload_leaves_no_piece(uploads, tmp_path):
    job_id = uploads.send([("a.jsonl", rows())], mask="email")
    uploads.desk.run(job_id)
    first, *others = uploads.queued(job_id)
    uploads.desk.run(first.id)
    assert others and files_holding(tmp_path / "store", ADDRESS)
    assert uploads.http.post(f"/v1/jobs/{job_id}/cancel").json["state"] == "cancelled"
    uploads.backends.uploads.sweep()
    assert not (uploads.queued(job_id) or uploads.shards() or files_holding(tmp_path, ADDRESS))


def test_a_mask_that_comes_after_the_cutting_covers_every_piece(uploads):
    uploads.add(rows(1), "first.jsonl")
    job_id = uploads.send([("a.jsonl", rows())])
    uploads.desk.run(job_id)
    uploads.http.put(CORPUS, json=EMAIL)
    assert uploads.finish(job_id)["result"]["added"] == 299
    assert len(lines := uploads.documents()[1]) == 300 and ADDRESS not in "".join(lines)


@pytest.mark.parametrize(("limit", "state"), [(1.2, "succeeded"), (0.9, "failed")])
def test_the_limit_on_unpacking_is_the_whole_upload_s(uploads, limit, state):
    uploads.backends.settings.upload_piece_bytes = 500
    uploads.backends.settings.max_expanded_bytes = int(limit * len(rows()))
    job = uploads.add(gzip.compress(rows()), "a.jsonl.gz")
    assert job["state"] == state
    assert state == "succeeded" or job["error"]["code"] == "expanded_too_large"


def test_a_reader_that_exceeds_its_share_leaves_the_upload_to_one_worker(uploads):
    uploads.backends.settings.max_expanded_bytes = 1000
    files = [(f"{n}.txt", f"Report number {n}. ".encode() * 500) for n in range(3)]
    assert uploads.finish(uploads.send(files))["result"]["added"] == 3
    assert "piece_reading" in uploads.kinds


@pytest.mark.parametrize("unknown", [1, 600])
def test_adding_and_deleting_a_file_touches_no_other_shard(uploads, unknown):
    uploads.add(rows(), "old/a.jsonl")
    before = uploads.shards()
    uploads.add(rows(305, 300), "new/a.jsonl")
    names = ["new", *(f"ol{n or ''}" for n in range(unknown))]
    result = uploads.finish(uploads.http.post(f"{CORPUS}/deletions", json={"files": names}).json["id"])[
        "result"
    ]
    assert result == {"deleted": 5, "unknown": sorted(names[1:])}
    assert uploads.shards()[:-1] == before
