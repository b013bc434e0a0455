"""The processes that `bench.tenants` starts. They also run on a checkout of the code that it compares with.

`batch` is a real batch worker whose probes do nothing, except that a parent orders as many as its weight.
`submit CORPORA CHILDREN` gives each of so many new corpora one such parent.
"""

import sys

from termloom_shared.backends import Backends
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import ProbeParams
from termloom_shared.plain import Json
from termloom_shared.records.base import new_id
from termloom_shared.records.corpora import CorpusRecord
from termloom_worker import __main__ as worker
from termloom_worker import runner  # noqa: F401  Imported once, for all slots.
from termloom_worker.jobs import probe
from termloom_worker.running import RunningJob


def do_nothing(job: RunningJob, params: ProbeParams) -> Json:
    if job.record.parent_id is None:
        job.fan_out("all", "idling", lambda: [Order(params)] * job.record.weight)
    return {}


def submit(corpora: int, children: int) -> None:
    backends = Backends()
    with backends.database.write() as session:
        for _ in range(corpora):
            session.add(corpus := CorpusRecord(workspace="bench", name=new_id()))
            session.flush()
            backends.ledger.submit(session, Order(ProbeParams(), weight=children), corpus.id)


if __name__ == "__main__":
    if sys.argv[1] == "submit":
        submit(*map(int, sys.argv[2:]))
    else:
        probe.run = do_nothing
        worker.app.conf.worker_pool_start_method = "fork"  # 64 slots then start in seconds.
        worker.main()
