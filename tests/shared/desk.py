import time

from sqlalchemy import select, update

from termloom_shared.ledger.ledger import Order, find_job
from termloom_shared.ledger.params import ProbeParams
from termloom_shared.ledger.reaper import corpora_with_lapsed_leases, reap_lapsed
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.jobs import JobRecord, Worker


class Desk:
    """Plays the API's and the workers' parts, a transaction for each call."""

    def __init__(self, backends):
        self.read, self.write, self.ledger = backends.database.read, backends.database.write, backends.ledger
        with self.write() as session:
            session.add_all(CorpusRecord(id=name, workspace="w", name=name) for name in "abc")

    def hire(self, slots=1, spare=0, languages="", name="worker"):
        with self.write() as session:
            fields = {
                "slots": slots,
                "spare_slots": spare,
                "languages": languages,
                "alive_until": time.time() + 60,
            }
            session.add(Worker(id=name, queue="batch", **fields))
            self.ledger.dispatch(session)

    def submit(self, corpus="a", **order):
        with self.write() as session:
            return self.ledger.submit(session, Order(ProbeParams(), **order), corpus).id

    def claim(self, job_id, pid=1):
        with self.write() as session:
            return self.ledger.claim(session, job_id, "claimant", pid)

    def do(self, change, job_id, *arguments):
        with self.write() as session:
            getattr(self.ledger, change)(session, find_job(session, job_id), *arguments)

    def complete(self, job_id):
        assert self.claim(job_id)
        self.do("succeed", job_id, {})

    def fan_out(self, corpus, children):
        parent = self.submit(corpus)
        assert self.claim(parent)
        self.do("suspend", parent, "step", "parsing", [Order(ProbeParams())] * children)
        return parent

    def job(self, job_id):
        with self.read() as session:
            return find_job(session, job_id)

    def sent(self):
        with self.read() as session:
            waiting = select(JobRecord.id).where(JobRecord.state == "queued", JobRecord.sent_to.is_not(None))
            return session.scalars(waiting.order_by(JobRecord.number)).all()

    def lapse_leases(self):
        with self.write() as session:
            session.execute(update(JobRecord).values(lease_until=0))
            for corpus_id in corpora_with_lapsed_leases(session):
                reap_lapsed(session, self.ledger, corpus_id)
            self.ledger.dispatch(session)
