import time
from collections.abc import Iterator
from itertools import accumulate

from flask import Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from termloom_api.access import OPERATOR, needs, presents, require
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading
from termloom_shared.counters import BUCKETS, by_name
from termloom_shared.outages import Outage
from termloom_shared.records.jobs import BATCH, INTERACTIVE, JobRecord, JobState, Worker
from termloom_shared.records.webhooks import Delivery

blueprint = Blueprint("metrics", __name__)

_COUNTS = {
    "cache_lookups": "Lookups in the hosts' caches of artifacts and in the cache of answers.",
    "job_retries": "Jobs put back after a crash or an outage.",
    "webhook_attempts": "Attempts to deliver an event.",
}
_TIMES = {
    "job_seconds": "From a job's start to its end. The steps of a build count as jobs too.",
    "job_wait_seconds": "From a job's submission to its start.",
    "request_seconds": "Until an answer begins. It includes the time that a request asked to wait.",
}


@blueprint.get("/metrics")
@blueprint.doc(responses={"200": {"description": "Prometheus's text format", "content": {"text/plain": {}}}})
@needs(None)
def read_metrics() -> Response:
    """Metrics of the whole cluster, for the server's own key or TERMLOOM_METRICS_KEY"""
    if not presents(backends().settings.metrics_key):
        require(OPERATOR)
    return Response(generate_latest(_Cluster()), content_type=CONTENT_TYPE_LATEST)


class _Cluster(Collector):
    def collect(self) -> Iterator[Metric]:
        up = GaugeMetricFamily("termloom_up", "Whether the API reaches a service.", labels=["service"])
        up.add_metric(["redis"], backends().broker.is_up())
        try:
            with reading() as session:
                yield from _queues(session)
            up.add_metric(["database"], True)
        except Outage:
            up.add_metric(["database"], False)
        yield up
        yield from _counted()


def _queues(session: Session) -> Iterator[Metric]:
    moment = time.time()
    queued, running = JobRecord.state == JobState.QUEUED, JobRecord.state == JobState.RUNNING
    alive = Worker.alive_until > moment
    gauges = (
        ("queue_depth", "Jobs that wait for a slot.", JobRecord.queue, func.count(), queued),
        (
            "queue_age_seconds",
            "The longest wait among them.",
            JobRecord.queue,
            moment - func.min(JobRecord.queued_at),
            queued,
        ),
        ("jobs_running", "Jobs that a worker has.", JobRecord.queue, func.count(), running),
        ("workers", "Workers that send heartbeats.", Worker.queue, func.count(), alive),
        ("worker_slots", "Jobs that they can run at once.", Worker.queue, func.sum(Worker.slots), alive),
    )
    for name, description, queue, value, condition in gauges:
        values = {
            row[0]: row[1] for row in session.execute(select(queue, value).where(condition).group_by(queue))
        }
        gauge = GaugeMetricFamily(f"termloom_{name}", description, labels=["queue"])
        for label in (INTERACTIVE, BATCH):
            gauge.add_metric([label], max(0, values.get(label, 0)))
        yield gauge
    pending = session.scalar(select(func.count()).where(Delivery.due_at.is_not(None)))
    yield GaugeMetricFamily("termloom_webhooks_pending", "Events that are not delivered yet.", pending)


def _counted() -> Iterator[Metric]:
    series = by_name(backends().broker.counter_totals())
    for name, description in _COUNTS.items():
        counter = CounterMetricFamily(f"termloom_{name}", description)
        for labels, parts in series[name].items():
            counter.add_sample(f"termloom_{name}_total", dict(labels), parts["total"])
        yield counter
    for name, description in _TIMES.items():
        label_names = [label for label, _ in next(iter(series[name]), ())]
        histogram = HistogramMetricFamily(f"termloom_{name}", description, labels=label_names)
        for labels, parts in series[name].items():
            counts = accumulate(parts.get(str(number), 0) for number in range(len(BUCKETS)))
            buckets = list(zip(map(floatToGoString, BUCKETS), counts, strict=True))
            histogram.add_metric([value for _, value in labels], buckets, parts.get("sum", 0))
        yield histogram
