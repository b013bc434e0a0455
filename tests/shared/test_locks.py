"""What waits for what on PostgreSQL, where transactions of different corpora run side by side."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue

import pytest
from pydantic import SecretStr
from sqlalchemy import event, func, select, text, update

from termloom_api.app import create_app
from termloom_shared.cleanup import clean_corpus
from termloom_shared.database import Busy, Database, now
from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import LeaseLost, Order, find_job
from termloom_shared.ledger.params import ProbeParams
from termloom_shared.outages import Outage
from termloom_shared.records.artifacts import Garbage
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import JobRecord, Worker
from termloom_shared.storage.publishing import publish, reserve_prefix
from termloom_worker.keeper import Keeper
from tests.shared.conftest import open_backends
from tests.shared.desk import Desk
from tests.waiting import eventually, eventually_none


@pytest.fixture
def desk(on_postgres):
    return Desk(on_postgres)


@pytest.fixture
def other(postgres, tmp_path):
    """As another process has them."""
    with open_backends(postgres.database_url, tmp_path) as opened:
        yield opened


@pytest.fixture
def threads():
    with ThreadPoolExecutor(8) as pool:
        yield pool


def await_waiter(database):
    with database.guarded() as session:
        eventually(lambda: session.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted")), 10, 0.01)


def claim(backends, job_id):
    with backends.database.guarded() as session:
        return backends.ledger.claim(session, job_id, "worker", 1)


def succeed(backends, job):
    with backends.database.guarded() as session:
        backends.ledger.succeed(session, job, {})


def test_a_transaction_keeps_only_its_own_corpus_waiting(desk, other):
    with desk.write("a"):
        with other.database.write("b", patience=1):
            pass
        for scopes in (["a"], ["b", "a"], []):
            with pytest.raises(Busy), other.database.write(*scopes, patience=0.05):
                pass


def test_a_writer_that_waits_for_everything_lets_others_pass(desk, other, threads):
    with desk.write("a"):
        waiting = threads.submit(desk.submit, "c")
        await_waiter(other.database)
        with other.database.write("b", patience=2):
            assert not waiting.done()
    assert desk.job(waiting.result()).corpus_id == "c"


def test_judgements_go_on_while_many_requests_wait_for_another_corpus(desk, on_postgres, other, monkeypatch):
    monkeypatch.setattr(on_postgres, "start_chores", lambda: None)
    on_postgres.settings.api_key = SecretStr(key := "the-operator-key-of-these-tests")
    app = create_app(on_postgres)

    def put(path, body):
        return app.test_client().put(
            f"/v1/corpora/{path}", json=body, headers={"Authorization": f"Bearer {key}"}
        )

    for name in ("busy", "free"):
        put(name, {})
    with desk.read() as session:
        busy_id = session.scalar(select(CorpusRecord.id).filter_by(name="busy"))
    with ThreadPoolExecutor(20) as pool:  # More than a process has connections.
        with other.database.write(busy_id):
            waiting = [pool.submit(put, f"busy/sets/s{number}", {"members": ["tea"]}) for number in range(20)]
            await_waiter(other.database)
            assert put("free/sets/s", {"members": ["tea"]}).status_code == 200
            assert not any(one.done() for one in waiting)
        assert {one.result().status_code for one in waiting} == {200}


def test_a_heartbeat_waits_for_no_corpus(desk, on_postgres, other, monkeypatch):
    monkeypatch.setattr("termloom_worker.keeper._TICK_SECONDS", 0.05)
    desk.hire(slots=2)
    jobs = [claim(other, desk.submit(corpus)) for corpus in "ab"]  # Their process is not the keeper's.
    keeper = Keeper(
        on_postgres, Worker(id="worker", queue="interactive", languages="", slots=0, spare_slots=0)
    )
    with other.database.write("a"):
        keeper._tick()
    assert desk.job(jobs[0].id).lease_until > jobs[0].lease_until
    assert [desk.job(job.id).crashes for job in jobs] == [0, 1]
    keeper._tick()
    assert desk.job(jobs[0].id).crashes == 1


def test_a_locked_job_keeps_no_slot_from_another_corpus(desk, other):
    locked, free = desk.submit("a"), desk.submit("b")
    with other.database.write("a") as session:
        session.execute(update(JobRecord).filter_by(id=locked).values(notes={}))
        with desk.write("c") as hiring:
            hiring.add(Worker(id="w", queue="batch", languages="", slots=1, spare_slots=0, alive_until=2e10))
            desk.ledger.dispatch(hiring)
        assert desk.sent() == [free]


def test_a_queued_cleanup_starts_only_after_the_change_that_counts_on_it(desk, other, threads):
    desk.hire()
    with desk.write("a") as session:
        desk.ledger.request_cleanup(session, "a")
    with desk.write("a") as session:
        desk.ledger.request_cleanup(session, "a")
        claiming = threads.submit(claim, other, *desk.sent())
        await_waiter(other.database)
    assert claiming.result().kind == "cleanup"


def test_a_claim_that_the_network_delivers_late_takes_nothing(desk, other):
    desk.hire()
    job_id, statements = desk.submit(), []
    event.listen(
        other.database.engine, "before_cursor_execute", lambda _, __, *sent: statements.append(sent[:2])
    )
    claimed = claim(other, job_id)
    [late] = [one for one in statements if one[0].startswith("UPDATE")]
    for state in ("running", "queued"):
        with other.database.guarded() as session:
            session.connection().exec_driver_sql(*late)
        assert (desk.job(job_id).state, desk.job(job_id).epoch) == (state, claimed.epoch)
        desk.do("put_back", job_id)


def test_a_child_does_not_succeed_while_it_is_being_cancelled(desk, other, threads):
    desk.hire()
    parent = desk.fan_out("a", 1)
    child = claim(other, *desk.sent())
    with desk.write("a") as session:
        ending = threads.submit(succeed, other, child)
        await_waiter(other.database)
        desk.ledger.cancel(session, find_job(session, parent))
    assert isinstance(ending.exception(), LeaseLost)
    assert {desk.job(job_id).state for job_id in (parent, child.id)} == {"cancelled"}


def test_files_that_another_corpus_s_cleanup_is_deleting_are_not_published(desk, other, monkeypatch):
    with desk.write("a") as session:
        prefix = reserve_prefix(session, "a")
    with desk.write("a") as session:  # It began in time.
        with other.database.write("b") as expiring:
            expiring.execute(update(Garbage).values(not_before=now(expiring)))
        refusals = []

        def publish_meanwhile(_):
            with pytest.raises(Conflict) as refusal:
                publish(session, "a", "text", prefix, {})
            refusals.append(refusal.value.code)

        monkeypatch.setattr(other.store, "delete", publish_meanwhile)
        clean_corpus(other, "b")
    assert refusals == ["write_expired"]


def test_a_silent_writer_is_evicted_only_if_it_keeps_someone_waiting(desk, postgres, other, threads):
    desk.hire()
    job_id = desk.submit("a")
    with Database(postgres.database_url).write("b") as harmless:
        with pytest.raises(Outage), desk.write("a") as session:
            session.execute(update(JobRecord).values(notes={}))
            claiming = threads.submit(claim, other, job_id)
            eventually_none(lambda: other.database.evict_silent() or not claiming.done(), 15, 0.2)
        assert harmless.scalar(select(JobRecord.state)) == "running"


def test_racing_slots_run_every_job_once_without_a_heartbeat(desk, postgres, on_postgres, tmp_path, threads):
    slots, children, mail = 4, 30, SimpleQueue()
    desk.hire(slots=slots + 3)
    parents = {desk.submit(corpus) for corpus in "abc"}
    for parent in parents:
        desk.claim(parent)
    with desk.write() as session:
        session.execute(update(Worker).values(slots=slots))
    on_postgres.broker.send = lambda job_id, _: mail.put(job_id)
    for parent in parents:
        desk.do("suspend", parent, "step", "parsing", [Order(ProbeParams())] * children)
    ran, taken = [], []

    def work(own):
        own.broker.send = on_postgres.broker.send
        while job_id := mail.get(timeout=20):
            job = claim(own, job_id)
            with own.database.read() as session:
                taken.append(session.scalar(select(func.count(JobRecord.sent_to))))
            is_guarded = job.parent_id and job.number % 2
            with own.database.guarded() if is_guarded else own.database.write(job.corpus_id) as session:
                own.ledger.succeed(session, job if job.parent_id else find_job(session, job_id), {})
            ran.append(job_id)

    with ExitStack() as stack:
        processes = [stack.enter_context(open_backends(postgres.database_url, tmp_path)) for _ in range(6)]
        working = [threads.submit(work, own) for own in processes]
        eventually_none(lambda: parents - set(ran), 30, 0.05)
        for _ in working:
            mail.put(None)
        assert not any(one.exception() for one in working)
    assert (len(ran), len(set(ran)), max(taken)) == (3 * children + 3, 3 * children + 3, slots)
