"""Takes one step of a build, for one segment or partition."""

from termloom_shared.ledger.params import StepParams
from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_worker.running import RunningJob
from termloom_worker.workshop import run_step


def run(job: RunningJob, params: StepParams) -> Json:
    # An earlier release's order may name code that is gone. Its parent starts over.
    return run_step(job, params) if params.results_version == RESULTS_VERSION else {}
