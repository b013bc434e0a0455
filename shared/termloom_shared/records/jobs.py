from enum import StrEnum

from sqlalchemy import BigInteger, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from termloom_shared.plain import Json
from termloom_shared.records.base import Record, reference

INTERACTIVE, BATCH = "interactive", "batch"
AWAITING_REFRESH = "updating results"  # A stage.


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"  # For its children. It holds no slot, and users see it as running.
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING, JobState.WAITING)
SLOT_FIELDS = ("sent_to", "sent_at", "worker_id", "pid", "lease_until")  # Empty while it has no slot.
# Worded so that only their own indexes fit them. A planner's other choices would read every queued job.
IS_IN_LINE = text("coalesce(sent_to, state) = 'queued'")
HOLDS_SLOT = text("sent_to IS NOT NULL AND coalesce(finished_at, 0) = 0")


class JobRecord(Record):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "state", "queue", "workspace"),
        Index(None, "lane", "state"),
        Index(None, "workspace", "number"),
        Index(None, "corpus_id", "purged_revision"),
        Index(None, "line", "number", sqlite_where=IS_IN_LINE, postgresql_where=IS_IN_LINE),
        Index(None, "sent_to", sqlite_where=HOLDS_SLOT, postgresql_where=HOLDS_SLOT),
        {"sqlite_autoincrement": True},
    )

    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]  # The module of termloom_worker.jobs that runs it.
    params: Mapped[Json]  # Of its class in ledger/params.py. They go when it ends.
    workspace: Mapped[str | None]  # None for the jobs that users do not see: children and housekeeping.
    corpus_id: Mapped[str | None] = reference("corpora.id", "CASCADE")
    model_id: Mapped[str | None] = reference("models.id")  # Pinned until the job ends.
    request_id: Mapped[str | None]
    # The corpus's revision when it was submitted and, once it has ended, that of the model which it read.
    # None if its result holds no text.
    revision: Mapped[int | None]
    purged_revision: Mapped[int | None]  # Its result holds nothing that was deleted up to this revision.

    root_id: Mapped[str] = mapped_column(index=True)
    parent_id: Mapped[str | None] = mapped_column(index=True)
    step: Mapped[str | None]  # Which of its parent's fan-outs it belongs to.
    weight: Mapped[int] = mapped_column(BigInteger, default=1)  # Its share of its parent's progress.
    children_left: Mapped[int] = mapped_column(default=0)
    weight_left: Mapped[int] = mapped_column(BigInteger, default=0)  # That of those children.
    notes: Mapped[Json] = mapped_column(default=dict)  # What it remembers between runs.

    queue: Mapped[str]
    language: Mapped[str | None]
    lane: Mapped[str | None]  # Jobs of one lane run one after another.
    line: Mapped[str] = mapped_column(default="")  # Where it waits for a slot; see `line_of`.
    state: Mapped[str]
    queued_at: Mapped[float] = mapped_column(default=0)
    not_before: Mapped[float] = mapped_column(default=0)
    sent_to: Mapped[str | None]
    sent_at: Mapped[float | None]  # Without `sent_to`, it says that a message went unclaimed.

    epoch: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    outages: Mapped[int] = mapped_column(default=0)
    worker_id: Mapped[str | None] = mapped_column(index=True)
    pid: Mapped[int | None]
    lease_until: Mapped[float | None]

    stage: Mapped[str] = mapped_column(default="queued")
    done: Mapped[int] = mapped_column(BigInteger, default=0)
    total: Mapped[int] = mapped_column(BigInteger, default=0)
    stage_started_at: Mapped[float | None]
    result: Mapped[Json | None]
    error: Mapped[Json | None]
    created_at: Mapped[float]
    started_at: Mapped[float | None]
    finished_at: Mapped[float | None] = mapped_column(index=True)

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED


class Worker(Record):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    queue: Mapped[str]
    languages: Mapped[str]  # Comma-separated; empty for all.
    slots: Mapped[int]
    spare_slots: Mapped[int]  # Only for a corpus that has nothing running.
    alive_until: Mapped[float]

    @property
    def shared_address(self) -> str:
        """The Celery queue that it shares with the workers of the same languages."""
        return f"{self.queue}.{self.languages.replace(',', '+')}" if self.languages else self.queue

    @property
    def address(self) -> str:
        """Its own if it has a spare slot, which would otherwise take jobs that are meant for idle workers."""
        return f"worker.{self.id}" if self.spare_slots else self.shared_address
