import hashlib

from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session, mapped_column

from termloom_shared.records.base import Identified, Record

DEFAULT_WORKSPACE = "default"
ROLES = ("read", "write", "admin")


class ApiKey(Identified, Record):
    __tablename__ = "api_keys"

    workspace: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    role: Mapped[str]
    hint: Mapped[str]  # The secret's first characters, to tell keys apart.
    secret_hash: Mapped[str] = mapped_column(unique=True)


class IdempotencyKey(Record):
    """What a creating call made, so that its repetition makes nothing."""

    __tablename__ = "idempotency_keys"

    workspace: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    request_digest: Mapped[str]
    created_id: Mapped[str]
    created_at: Mapped[float] = mapped_column(index=True)


def hash_secret(secret: str) -> str:
    # Keys are long and random, so a quick hash protects them as well as a slow one would.
    return hashlib.sha256(secret.encode()).hexdigest()


def find_key(session: Session, secret: str) -> ApiKey | None:
    return session.scalar(select(ApiKey).where(ApiKey.secret_hash == hash_secret(secret)))
