import time
from functools import lru_cache

from marshmallow import Schema, fields
from sqlalchemy import select

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading
from termloom_api.full_disk import describe_full_disk
from termloom_shared.errors import Unavailable
from termloom_shared.plain import Json
from termloom_shared.records.jobs import BATCH, INTERACTIVE, Worker
from termloom_shared.storage.store import Store

blueprint = Blueprint("health", __name__)

_STORE_CHECK_SECONDS = 5


class Health(Schema):
    status = fields.String(metadata={"description": "live, ready or disk_full."})


@blueprint.get("/health/live")
@blueprint.doc(security=[])
@blueprint.response(200, Health)
@needs(None)
def live() -> Json:
    """200 while this process answers at all; restart it otherwise"""
    return {"status": "live"}


@blueprint.get("/health/ready")
@blueprint.doc(security=[])
@blueprint.response(200, Health)
@needs(None)
def ready() -> Json:
    """200 while requests can be served, even if jobs have to wait; for a load balancer"""
    with reading() as session:
        session.execute(select(Worker.id).limit(1))
    # Still 200: the requests that would free the disk have to get through.
    return {"status": "disk_full" if describe_full_disk(backends()) else "ready"}


@blueprint.get("/health")
@blueprint.doc(security=[])
@blueprint.response(200, Health)
@needs(None)
def health() -> Json:
    """200 once jobs can run"""
    if full := describe_full_disk(backends()):  # First, since it stops the workers' heartbeats too.
        raise Unavailable("disk_full", full)
    with reading() as session:
        queues = set(session.scalars(select(Worker.queue).where(Worker.alive_until > time.time())))
    absent = [f"no {queue} worker" for queue in (INTERACTIVE, BATCH) if queue not in queues]
    if not backends().broker.is_up():
        absent.append("no Redis")
    if absent:
        raise Unavailable(
            "not_ready", f"Jobs cannot run yet: there is {' and '.join(absent)}.", retry_after=1
        )
    _reach(backends().store, time.monotonic() // _STORE_CHECK_SECONDS)
    return {"status": "ready"}


@lru_cache(maxsize=1)
def _reach(store: Store, period: float) -> None:
    """Once in a period, because this route needs no key and providers charge by the request."""
    store.ping()
