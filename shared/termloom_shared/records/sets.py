import re

from sqlalchemy import UniqueConstraint, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.errors import Conflict, InvalidInput, NotFound
from termloom_shared.records.base import Record, reference
from termloom_shared.records.results import RefreshedResult


class SetRecord(RefreshedResult, Record):
    """What it holds is in its judgement log. An open one's result is its mentions in the current model."""

    __tablename__ = "entity_sets"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)
    noun = "set"
    _artifacts = ("mentions_id",)

    description: Mapped[str] = mapped_column(default="")
    size: Mapped[int] = mapped_column(default=0)
    updated_at: Mapped[float]
    open: Mapped[bool] = mapped_column(default=False)
    mentions_id: Mapped[str | None] = reference("artifacts.id")
    label: Mapped[str | None]
    broader: Mapped[str | None]  # The name of the set that it lies under.

    @property
    def class_name(self) -> str:
        return self.label or " ".join(re.findall(r"[^_.-]+", self.name)) or self.name

    def place_under(self, session: Session, name: str | None) -> None:
        above = name
        while above:
            if above == self.name:
                raise InvalidInput(
                    "circular_sets", f"Set {self.name} would lie under itself. Choose another."
                )
            above = find_set(session, self.corpus_id, above).broader
        self.broader = name

    def hand_over_narrower(self, session: Session, name: str | None) -> None:
        """The sets under it then lie under `name`."""
        below = update(SetRecord).filter_by(corpus_id=self.corpus_id, broader=self.name)
        session.execute(below.values(broader=name))


def find_set(session: Session, corpus_id: str, name: str) -> SetRecord:
    if record := SetRecord.named(session, corpus_id, name):
        return record
    raise NotFound(
        "set_not_found", f"The corpus has no set named {name!r}. Check the name, or create it first."
    )


def closed_set(name: str) -> Conflict:
    return Conflict("closed_set", f"Set {name} is a closed list, which has no tagger. Open it first.")
