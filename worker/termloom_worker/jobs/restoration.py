"""Fills an empty corpus from an archive, then builds it if it had a model that was not taken over."""

from termloom_shared.ledger.ledger import DOCUMENTS_LANE, Order
from termloom_shared.ledger.params import BuildParams, RestorationParams, UnpackingParams
from termloom_shared.plain import Json
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: RestorationParams) -> Json:
    unpacking = UnpackingParams(upload=params.upload, keep_model=params.keep_model)
    [unpacked] = job.fan_out("unpack", "unpacking", lambda: [Order(unpacking, lane=DOCUMENTS_LANE)])
    training = unpacked["training"] if unpacked["counts"]["documents"] else None
    builds = [] if training is None or params.keep_model else [Order(BuildParams(**training))]
    built = job.fan_out("build", "building", lambda: builds)
    return {
        **unpacked["counts"],
        "rebuilt": bool(built),
        "notes": [*unpacked.get("notes", ()), *(built[0].get("notes", ()) if built else ())],
    }
