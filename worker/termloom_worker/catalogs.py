"""Has the catalog of a model made, from nothing or from the previous model's."""

from collections.abc import Callable

from sqlalchemy.orm import Session

from termloom_services.building import pipeline, planning
from termloom_services.building.drafts import Draft
from termloom_services.pieces import Catalog, Pieces
from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_shared.records.artifacts import Artifact, find_artifacts
from termloom_shared.records.corpora import CorpusModel, ModelPiece, current_model
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard, described_shards
from termloom_worker.workshop import SharedWorkshop, run_here


def make_catalog(
    job: RunningJob, shards: Callable[[], list[StoredShard]], settings: Json, *, full: bool | None = None
) -> tuple[Artifact, Pieces] | None:
    """Unless `full` is None, it draws on the current model, and gives None if that will do as it is."""

    def planned() -> str | None:
        draft = _plan(job, shards(), settings, full)
        return job.store(draft, "draft").id if draft else None

    def built() -> str:
        draft = job.load(Draft, draft_id or "")
        # As jobs, a quick model's steps would queue behind the parsing.
        if len(draft.added) <= 1 or settings.get("quick"):
            catalog = run_here(job, draft)
        else:
            catalog = pipeline.build(SharedWorkshop(job), draft)
        return job.store(catalog, "text").id

    if not (draft_id := job.remember(f"draft {RESULTS_VERSION}", planned)):
        return None
    artifact = job.backends.artifact(job.remember(f"catalog {RESULTS_VERSION}", built))
    return artifact, job.pieces(artifact)


def hold_pieces(session: Session, model: CorpusModel, catalog: Catalog) -> None:
    pieces = find_artifacts(session, model.corpus_id, catalog.recipes())
    session.add_all(
        ModelPiece(model_id=model.id, artifact_id=pieces[recipe].id) for recipe in catalog.recipes()
    )


def _plan(job: RunningJob, shards: list[StoredShard], settings: Json, full: bool | None) -> Draft | None:
    language, size = (job.corpus.analyzer_pin or {})["language"], job.settings.segment_tokens
    training = planning.plan_training(
        language,
        described_shards(job, shards),
        settings,
        job.corpus.parse_budget,
        size,
        job.settings.sample_tokens,
    )
    with job.read() as session:
        current = current_model(session, job.corpus_id)
        stored = current and session.get_one(Artifact, current.text_id)
    if full is None or not stored or stored.is_outdated:
        return training
    return planning.plan_update(job.pieces(stored), training, size, full=full)
