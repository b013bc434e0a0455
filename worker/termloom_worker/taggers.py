"""Gives jobs the taggers of stored sets, which learn when a job first needs them, and frees old ones."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from termloom_services.corpus.segment_views import SEGMENTS
from termloom_services.parts import Part
from termloom_services.results.merging import merge_members
from termloom_services.sets.tagging.gazetteer import Gazetteer
from termloom_services.sets.tagging.tagger import OpenSet, Tagger, tagged_part, tagger_part
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.plain import digest
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.sets import SetRecord, find_set
from termloom_shared.staleness import Inputs
from termloom_worker.concepts import current_concepts
from termloom_worker.models import StoredModel
from termloom_worker.open_sets import open_set_of
from termloom_worker.running import RunningJob

_KINDS = ("tagger", "tagged")
_KEPT_SETS = 32


@dataclass(frozen=True)
class SetState:
    """A stored set at one moment."""

    gazetteer: Gazetteer
    open_set: OpenSet | None  # None if it is closed.
    _recipes: dict[str, str] = field(default_factory=dict)  # Of its tagger, by model.

    def tagger(self, model: StoredModel) -> Part[Tagger]:
        assert self.open_set
        return tagger_part(self.open_set, model.get(SEGMENTS))

    def stored_tagger(self, model: StoredModel) -> Part[Tagger]:
        """It can only be looked up, but that takes no time in proportion to the set."""
        if model.record.id not in self._recipes:
            self._recipes[model.record.id] = model.recipe(self.tagger(model))
        return Part("tagger", Tagger, stored_as=self._recipes[model.record.id])


_recent: dict[str, tuple[str, SetState]] = {}  # By a set's id, with a digest of its inputs' versions.


def set_states(job: RunningJob, names: Sequence[str]) -> list[SetState]:
    """As they are now or, if the job has waited for their taggers, as they were then."""
    if noted := job.noted("sets"):
        return [SetState(Gazetteer(members), fields and OpenSet(**fields)) for members, fields in noted]
    with job.backends.database.snapshot() as session:
        inputs = Inputs(session, job.corpus_id)
        return [_state(job, session, inputs, find_set(session, job.corpus_id, name)) for name in names]


def require_of(job: RunningJob, model: StoredModel, sets: Sequence[SetState], parts: Sequence[Part]) -> None:
    """Has parts built that follow from the job's `set_states`. Judging meanwhile does not start it over."""
    job.remember(
        "sets", lambda: [[one.gazetteer.members, one.open_set and asdict(one.open_set)] for one in sets]
    )
    model.require(*parts)


def learnt_taggers(job: RunningJob, model: StoredModel, sets: Sequence[SetState]) -> list[Tagger]:
    """Of the open ones among the job's `set_states`. Those that are missing learn side by side."""
    opened = [one for one in sets if one.open_set]
    if missing := [one.tagger(model) for one in opened if not model.has(one.stored_tagger(model))]:
        require_of(job, model, sets, missing)
    if job.noted("sets"):  # No cleanup follows an interactive job by itself.
        with job.write() as session:
            job.backends.ledger.request_cleanup(session, job.corpus_id)
    return [model.get(one.stored_tagger(model)) for one in opened]


def release_old_taggers(job: RunningJob) -> None:
    """Lets cleanup take all but the current ones: the others may quote text that has been deleted."""
    of_taggers = Artifact.corpus_id == job.corpus_id, Artifact.kind.in_(_KINDS)
    with job.backends.database.snapshot() as session:
        if not (stored := set(session.scalars(select(Artifact.recipe).where(*of_taggers)))):
            return
        model = Inputs(session, job.corpus_id).model
        if model and not (text := session.get_one(Artifact, model.text_id)).is_outdated:
            segments, concepts = job.view(text, SEGMENTS), current_concepts(job, session, job.corpus_id)
            for record in session.scalars(select(SetRecord).filter_by(corpus_id=job.corpus_id, open=True)):
                tagger = tagger_part(open_set_of(session, record, concepts), segments)
                learnt = tagger.stored(tagger.recipe(text.recipe))
                stored.discard(learnt.recipe(text.recipe))
                stored -= {tagged_part(learnt, name).recipe(text.recipe) for name in segments.names}
    if stored:
        with job.write() as session:
            session.execute(
                update(Artifact).where(*of_taggers, Artifact.recipe.in_(stored)).values(source_id=None)
            )


def _state(job: RunningJob, session: Session, inputs: Inputs, record: SetRecord) -> SetState:
    versions = digest(inputs.of_set(record.name), inputs.model and inputs.model.id)
    known, state = _recent.pop(record.id, (None, None))
    if state is None or known != versions:
        concepts = current_concepts(job, session, job.corpus_id)
        members = merge_members(concepts, judged_terms(session, record), record.open)
        state = SetState(Gazetteer(members), open_set_of(session, record, concepts) if record.open else None)
    _recent[record.id] = versions, state
    if len(_recent) > _KEPT_SETS:
        del _recent[next(iter(_recent))]
    return state
