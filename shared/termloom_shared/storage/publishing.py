"""Publishing an artifact takes two transactions: one reserves a prefix, and one turns it into a record."""

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from termloom_shared.database import now, unlocked
from termloom_shared.errors import Conflict
from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_shared.records.artifacts import Artifact, Garbage, find_artifact
from termloom_shared.records.base import new_id

_LONGEST_WRITE_SECONDS = 24 * 3600
IS_CONDEMNED = Garbage.not_before == 0


def corpus_prefix(corpus_id: str | None) -> str:
    return f"corpora/{corpus_id}" if corpus_id else "analyzers"


def reserve_prefix(session: Session, corpus_id: str | None, job_id: str | None = None) -> str:
    """A new prefix to write under. It counts as garbage until published, so a crash leaves no orphan."""
    prefix = f"{corpus_prefix(corpus_id)}/{new_id()}"
    session.add(Garbage(prefix=prefix, not_before=now(session) + _LONGEST_WRITE_SECONDS, job_id=job_id))
    return prefix


def condemn_expired(session: Session) -> None:
    """Comes before their files are deleted: a transaction that began in time could still publish them."""
    expired = unlocked(Garbage.prefix, Garbage.not_before > 0, Garbage.not_before <= now(session))
    session.connection().execute(update(Garbage).where(expired).values(not_before=0))


def publish(
    session: Session,
    corpus_id: str | None,
    kind: str,
    prefix: str,
    files: Json,
    recipe: str | None = None,
    job_id: str | None = None,
    source_id: str | None = None,
) -> Artifact:
    """Gives the new record, or the one that another attempt has published for the recipe meanwhile."""
    if recipe and (earlier := find_artifact(session, corpus_id, recipe)):
        earlier.job_id = job_id
        return earlier
    # Once its time is up, cleanup may have begun to delete the files.
    reserved = delete(Garbage).where(Garbage.prefix == prefix, Garbage.not_before > now(session))
    if session.scalar(reserved.returning(Garbage.prefix)) is None:
        raise Conflict("write_expired", "Storing the files took more than a day. Send smaller ones.")
    artifact_id = prefix.rpartition("/")[2]
    artifact = Artifact(
        id=artifact_id,
        corpus_id=corpus_id,
        kind=kind,
        recipe=recipe or artifact_id,
        prefix=prefix,
        files=files,
        job_id=job_id,
        source_id=source_id,
        results_version=RESULTS_VERSION,
    )
    session.add(artifact)
    return artifact
