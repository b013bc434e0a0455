import time

from marshmallow import Schema, fields
from sqlalchemy import select

from termloom_api.access import needs
from termloom_api.blueprint import Blueprint
from termloom_api.context import backends, reading
from termloom_shared.errors import Unavailable
from termloom_shared.plain import Json
from termloom_shared.records.jobs import BATCH, INTERACTIVE, Worker

blueprint = Blueprint("health", __name__)


class Health(Schema):
    status = fields.String()


@blueprint.get("/health")
@blueprint.doc(security=[])
@blueprint.response(200, Health)
@needs(None)
def health() -> Json:
    """200 once jobs can run"""
    with reading() as session:
        queues = set(session.scalars(select(Worker.queue).where(Worker.alive_until > time.time())))
    absent = [f"no {queue} worker" for queue in (INTERACTIVE, BATCH) if queue not in queues]
    if not backends().broker.is_up():
        absent.append("no Redis")
    if absent:
        raise Unavailable(
            "not_ready", f"Jobs cannot run yet: there is {' and '.join(absent)}.", retry_after=1
        )
    return {"status": "ready"}
