from typing import ClassVar

from sqlalchemy.orm import Mapped, mapped_column

from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_shared.records.base import Derived
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.judgements import LogOwner


class RefreshedResult(LogOwner, Derived):
    """A relation, a thesaurus or a set. Its settings and judgements are the truth; the rest follows."""

    _artifacts: ClassVar[tuple[str, ...]]  # The columns that name what was computed.

    made_from: Mapped[Json | None]  # Its inputs' versions, and `at`, the time when they were read.
    model_revision: Mapped[int | None]  # None if it comes from no model.
    summary: Mapped[Json] = mapped_column(default=dict)
    error: Mapped[Json | None]  # Why those inputs give no result.

    @classmethod
    def lane_for(cls, name: str) -> str:
        return f"{cls.noun}-{name}"

    @property
    def lane(self) -> str:
        return self.lane_for(self.name)

    @property
    def needs_model(self) -> bool:
        return True

    @property
    def is_readable(self) -> bool:
        return not self.is_outdated and all(getattr(self, name) for name in self._artifacts)

    def predates(self, revision: int) -> bool:
        return self.model_revision is not None and self.model_revision < revision

    def made(self, versions: Json | None, model: CorpusModel | None, problem: Json | None = None) -> None:
        self.made_from, self.model_revision = versions, model.revision if model else None
        self.results_version, self.error = RESULTS_VERSION, problem

    def withdraw(self, versions: Json | None, model: CorpusModel | None, problem: Json | None) -> None:
        for name in self._artifacts:
            setattr(self, name, None)
        self.summary = {}
        self.made(versions, model, problem)
