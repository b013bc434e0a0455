from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from termloom_shared.plain import Json
from termloom_shared.records.base import Identified, Record, reference


class Webhook(Identified, Record):
    __tablename__ = "webhooks"

    workspace: Mapped[str] = mapped_column(index=True)
    url: Mapped[str]
    kinds: Mapped[list[Any] | None]  # Of jobs; None for all.
    secret: Mapped[str]


class Delivery(Record):
    """One event for one webhook. It is written in the transaction that ends the job, so none is lost."""

    __tablename__ = "deliveries"
    __table_args__ = ({"sqlite_autoincrement": True},)

    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    webhook_id: Mapped[str] = reference("webhooks.id", "CASCADE")
    event: Mapped[Json]
    state: Mapped[str] = mapped_column(default="pending")  # Then delivered or failed.
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[float | None] = mapped_column(index=True)
    last_outcome: Mapped[str | None]
    created_at: Mapped[float]
