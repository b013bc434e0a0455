import time

import pytest
from sqlalchemy import event, update

from termloom_shared.cleanup import clean_corpus, clean_everything, is_cleanup_owed
from termloom_shared.errors import InvalidInput
from termloom_shared.ledger.dispatch import resend_unclaimed
from termloom_shared.ledger.ledger import LeaseLost, Order
from termloom_shared.ledger.params import ProbeParams
from termloom_shared.records.artifacts import Hold
from termloom_shared.records.jobs import JobRecord
from termloom_shared.storage.publishing import reserve_prefix
from termloom_worker.running import RunningJob
from tests.shared.desk import Desk


@pytest.fixture(params=["sqlite", "postgresql"])
def backends(request, backends):
    return backends if request.param == "sqlite" else request.getfixturevalue("on_postgres")


@pytest.fixture
def desk(backends):
    return Desk(backends)


def test_only_as_many_jobs_are_sent_as_there_are_slots(desk):
    desk.hire(slots=2)
    jobs = [desk.submit() for _ in range(4)]
    assert desk.sent() == jobs[:2]
    desk.complete(jobs[0])
    assert desk.sent() == jobs[1:3]


def test_corpora_take_turns(desk):
    first = [desk.submit("a") for _ in range(3)]
    second = desk.submit("b")
    desk.hire(slots=2)
    assert desk.sent() == [first[0], second]


def test_the_spare_slot_goes_only_to_an_idle_corpus(desk):
    desk.hire(slots=1, spare=1)
    first, _ = desk.submit("a"), desk.submit("a")
    assert desk.sent() == [first]
    small = desk.submit("b")
    assert desk.sent() == [first, small]


@pytest.fixture
def mail(backends, monkeypatch):
    """The address of each job's latest message."""
    addresses = {}
    monkeypatch.setattr(backends.broker, "send", addresses.__setitem__)
    return addresses


def test_a_job_goes_to_the_worker_that_is_free_and_not_to_a_spare_slot(desk, mail):
    for name in ("one", "two"):
        desk.hire(spare=1, name=name)
    first, second, third = (desk.submit() for _ in range(3))
    assert {mail[first], mail[second]} == {"worker.one", "worker.two"}
    desk.complete(second)
    assert mail[third] == mail[second]


def test_jobs_of_a_lane_run_in_order(desk):
    desk.hire(slots=3)
    first, second, elsewhere = desk.submit(lane="x"), desk.submit(lane="x"), desk.submit("b", lane="x")
    assert desk.sent() == [first, elsewhere]
    desk.complete(first)
    assert desk.sent() == [second, elsewhere]


def test_a_worker_gets_only_its_languages(desk):
    desk.hire(slots=2, languages="de")
    _, german = desk.submit(language="en"), desk.submit(language="de")
    assert desk.sent() == [german]


def test_a_duplicate_message_claims_nothing(desk):
    desk.hire()
    job = desk.submit()
    assert desk.claim(job, pid=1)
    assert desk.claim(job, pid=2) is None


def test_an_unclaimed_message_is_sent_again_for_any_worker(desk, mail):
    desk.hire(spare=1)
    job = desk.submit()
    with desk.write() as session:
        session.execute(update(JobRecord).values(sent_at=0))
        resend_unclaimed(session)
        desk.ledger.dispatch(session)
    assert desk.job(job).sent_at > 0 and mail[job] == "batch"


def test_a_worker_that_lost_its_lease_cannot_publish(desk):
    desk.hire()
    job = desk.submit()
    frozen = desk.claim(job, pid=1)
    desk.lapse_leases()
    successor = desk.claim(job, pid=2)
    with desk.write() as session:
        assert desk.ledger.guard(session, job, successor.epoch)
        with pytest.raises(LeaseLost):
            desk.ledger.guard(session, job, frozen.epoch)


def test_crashes_use_up_attempts_and_outages_do_not(desk):
    desk.hire()
    job = desk.submit()
    for _ in range(5):
        assert desk.claim(job)
        desk.do("put_back", job)
        desk.lapse_leases()
    for _ in range(5):
        assert desk.claim(job)
        desk.lapse_leases()
    assert desk.job(job).error["code"] == "worker_lost"


@pytest.fixture
def family(desk):
    desk.hire(slots=2)
    parent = desk.submit()
    desk.claim(parent)
    desk.do(
        "suspend",
        parent,
        "step",
        "parsing",
        [Order(ProbeParams(), weight=30), Order(ProbeParams(), weight=10)],
    )
    return parent, *desk.sent()


def test_a_parent_holds_no_slot_and_resumes_after_its_last_child(desk, family):
    parent, heavy, light = family
    desk.complete(heavy)
    assert (desk.job(parent).state, desk.job(parent).done, desk.job(parent).total) == ("waiting", 30, 40)
    desk.complete(light)
    assert desk.sent() == [parent]


def test_a_parent_shows_how_far_its_running_children_are_and_never_goes_back(desk, family):
    parent, heavy, light = family
    desk.complete(light)
    desk.claim(heavy)
    desk.do("report", heavy, "first", 2, 3)
    assert desk.job(parent).done == 30
    desk.do("report", heavy, "second", 1, 3)
    assert desk.job(parent).done == 30


def test_an_attempt_that_lost_its_child_neither_reports_nor_succeeds(desk, backends, family):
    parent, child, _ = family
    frozen = desk.claim(child)
    desk.lapse_leases()
    desk.claim(child, pid=2)
    with pytest.raises(LeaseLost), backends.database.guarded() as session:
        desk.ledger.report(session, frozen, "parsing", 1, 2)
    with pytest.raises(LeaseLost), backends.database.guarded() as session:
        desk.ledger.succeed(session, frozen, {})
    assert (desk.job(child).state, desk.job(parent).children_left) == ("running", 2)


@pytest.mark.parametrize("backends", ["sqlite"], indirect=True)
def test_the_work_for_a_child_does_not_grow_with_its_siblings(desk, backends):
    steps, work = [], []
    event.listen(
        backends.database.engine,
        "checkout",
        lambda raw, *_: raw.set_progress_handler(lambda: steps.append(1), 1),
    )
    desk.hire(slots=2)
    for siblings in (10, 1000):
        parent = desk.fan_out("a", siblings)
        child = desk.sent()[0]
        steps.clear()
        desk.claim(child)
        desk.do("report", child, "parsing", 1, 2)
        desk.do("succeed", child, {})
        work.append(len(steps))
        desk.do("cancel", parent)
    assert 0 < work[1] < 1.2 * work[0]


def test_a_transaction_cannot_change_a_corpus_that_it_does_not_hold(desk):
    with pytest.raises(RuntimeError, match="lock of its corpus"), desk.write("a") as session:
        desk.ledger.submit(session, Order(ProbeParams()), "b")


def test_a_failing_child_fails_its_parent_and_stops_its_sibling(desk, family):
    parent, failing, sibling = family
    desk.claim(failing)
    desk.do("fail", failing, InvalidInput("bad_shard", "It is bad."))
    assert desk.job(parent).error["code"] == "bad_shard"
    assert desk.job(sibling).state == "cancelled"


def test_cancelling_reaches_running_children(desk, family):
    parent, child, _ = family
    running = desk.claim(child)
    desk.do("cancel", parent)
    with desk.write() as session, pytest.raises(LeaseLost):
        desk.ledger.guard(session, child, running.epoch)


def test_an_attempt_that_lost_its_job_while_it_stored_files_takes_them_back(desk, backends, monkeypatch):
    desk.hire()
    job_id, put_folders = desk.submit(), backends.store.put_folders
    attempt = RunningJob(backends, desk.claim(job_id))

    def put_late(folders):
        desk.do("cancel", job_id)
        clean_corpus(backends, "a")
        return put_folders(folders)

    monkeypatch.setattr(backends.store, "put_folders", put_late)
    with pytest.raises(LeaseLost), backends.cache.scratch() as folder:
        (folder / "text").write_text("Jane Roe")
        attempt.store_folder(folder, "text", "a")
    assert not any(backends.store.keys("corpora"))


def test_what_a_killed_process_leaves_behind_calls_for_a_cleanup(desk, backends, tmp_path):
    def is_owed():
        with desk.write() as session:
            return is_cleanup_owed(session)

    job_id = desk.submit()
    with desk.write() as session:
        prefix = reserve_prefix(session, "a", job_id)
    assert not is_owed()
    desk.do("cancel", job_id)
    clean_corpus(backends, "a")
    (late := tmp_path / "late").mkdir()
    (late / "text").write_text("Jane Roe")
    backends.store.put_folders({prefix: late})
    assert is_owed()
    with desk.write() as session:
        session.execute(update(JobRecord).filter_by(id=job_id).values(finished_at=time.time() - 60))
    clean_everything(backends)
    assert (is_owed(), list(backends.store.keys("corpora"))) == (False, [])

    with desk.write() as session:
        session.add(Hold(corpus_id="a", until=0))
    assert is_owed()
    clean_everything(backends)
    assert not is_owed()
