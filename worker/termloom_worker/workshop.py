"""Runs the steps of a build: as child jobs, or in the job itself if they are too small to share."""

from collections.abc import Iterable, Sequence

from termloom_services.building import pipeline
from termloom_services.building.drafts import Draft, StepTask
from termloom_services.building.local import LocalWorkshop
from termloom_services.pieces import Catalog
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import StepParams
from termloom_shared.plain import RESULTS_VERSION
from termloom_worker.running import RunningJob

_KIND = "piece"
_WEIGHT = 1000  # So that a step's own progress shows in its build's.


class SharedWorkshop:
    """Each stage is a checkpoint."""

    def __init__(self, job: RunningJob) -> None:
        self._job, self._stages = job, 0
        self.shelf = job.backends.shelf(job.corpus_id)

    def run(self, stage: str, draft: Draft, tasks: Sequence[StepTask]) -> list[dict[str, str]]:
        def orders() -> list[Order]:
            stored = self._job.store(draft, "draft").id
            return [
                Order(
                    StepParams(**task._asdict(), draft=stored, results_version=RESULTS_VERSION),
                    weight=_WEIGHT,
                )
                for task in tasks
            ]

        self._stages += 1
        return self._job.fan_out(f"build-{RESULTS_VERSION}-{self._stages}", stage, orders)


def run_step(job: RunningJob, params: StepParams) -> dict[str, str]:
    task, draft = StepTask(params.step, params.number, params.of), job.load(Draft, params.draft)
    with job.backends.cache.scratch() as folder:
        workshop = LocalWorkshop(folder, job.backends.shelf(job.corpus_id), job.progress)
        [recipes] = workshop.run("training", draft, [task])
        _store(job, workshop, recipes.values())
    return recipes


def run_here(job: RunningJob, draft: Draft) -> Catalog:
    """Only the pieces that the catalog has are stored."""
    with job.backends.cache.scratch() as folder:
        workshop = LocalWorkshop(folder, job.backends.shelf(job.corpus_id), job.progress)
        catalog = pipeline.build(workshop, draft)
        _store(job, workshop, workshop.made.keys() & catalog.recipes())
    return catalog


def _store(job: RunningJob, workshop: LocalWorkshop, recipes: Iterable[str]) -> None:
    job.store_folders({workshop.made[recipe]: recipe for recipe in recipes}, _KIND, job.corpus_id)
