import time
import uuid
from typing import Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedColumn, mapped_column

from termloom_shared.plain import RESULTS_VERSION, Json


def new_id() -> str:
    return uuid.uuid4().hex


def reference(target: str, on_delete: str | None = None, **options: Any) -> MappedColumn[Any]:
    """An indexed foreign key. Without `on_delete`, cleanup keeps the model, shard or artifact it names."""
    return mapped_column(ForeignKey(target, ondelete=on_delete), index=True, **options)


class Record(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        float: Double,
        Json: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }


class Derived:
    """A record of something that Termloom has computed, and can compute again."""

    # Whoever computes it sets this. The default is for the rows of archives that do not say.
    results_version: Mapped[int] = mapped_column(default=1)

    @property
    def is_outdated(self) -> bool:
        return self.results_version != RESULTS_VERSION


class Identified:
    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-1)
    created_at: Mapped[float] = mapped_column(default=time.time)
