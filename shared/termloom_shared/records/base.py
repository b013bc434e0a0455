import time
import uuid
from typing import Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedColumn, mapped_column

from termloom_shared.plain import Json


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


class Identified:
    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-1)
    created_at: Mapped[float] = mapped_column(default=time.time)
