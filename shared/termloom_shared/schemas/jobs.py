import time

from marshmallow import Schema, ValidationError, fields, validate

from termloom_shared.choices import did_you_mean
from termloom_shared.ledger.kinds import VISIBLE_KINDS
from termloom_shared.records.jobs import JobRecord, JobState
from termloom_shared.schemas.common import Moment, PageQuery, Problem

PUBLIC_STATES = [state.value for state in JobState if state != JobState.WAITING]
MAX_WAIT_SECONDS = 60
_ESTIMATE_AFTER_SECONDS = 3


def job_kind_field() -> fields.String:
    def check(kind: str) -> None:
        if kind not in VISIBLE_KINDS:
            advice = f"{did_you_mean(kind, VISIBLE_KINDS)}The kinds are: {', '.join(VISIBLE_KINDS)}."
            raise ValidationError(f"There is no kind of job {kind[:100]!r}. {advice}")

    return fields.String(validate=check, metadata={"description": f"One of {', '.join(VISIBLE_KINDS)}."})


def public_state(job: JobRecord) -> str:
    """A job that has started stays `running`, whether or not a worker has it at this moment."""
    return JobState.RUNNING if not job.finished and job.started_at else job.state


def _seconds_left(job: JobRecord) -> int | None:
    elapsed = time.time() - (job.stage_started_at or time.time())
    if job.finished or not job.done or elapsed < _ESTIMATE_AFTER_SECONDS:
        return None
    return round(elapsed * (job.total - job.done) / job.done)


class ProgressSchema(Schema):
    stage = fields.String()
    done = fields.Integer()
    total = fields.Integer()
    seconds_left = fields.Function(
        _seconds_left, metadata={"type": ["integer", "null"], "description": "An estimate, for this stage."}
    )


class JobSchema(Schema):
    id = fields.String(required=True)
    kind = fields.String(required=True)
    state = fields.Function(public_state, metadata={"type": "string", "enum": PUBLIC_STATES})
    progress = fields.Nested(ProgressSchema, attribute="itself")
    result = fields.Raw(allow_none=True)
    error = fields.Raw(allow_none=True, metadata={"description": Problem.__doc__})
    created_at = Moment()
    started_at = Moment(allow_none=True)
    finished_at = Moment(allow_none=True)

    def get_attribute(self, obj: JobRecord, attr: str, default: object) -> object:
        return obj if attr == "itself" else getattr(obj, attr)


class WaitQuery(Schema):
    wait = fields.Float(
        load_default=0,
        validate=validate.Range(min=0),
        metadata={"description": f"Seconds to wait for the job to end; {MAX_WAIT_SECONDS} at most are used."},
    )


class JobQuery(PageQuery):
    corpus = fields.String()
    kind = job_kind_field()
    unfinished = fields.Boolean(load_default=False)
