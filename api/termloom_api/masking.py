"""Serves nothing of a corpus before its masks cover it, and masks the text that a request brings."""

import time

from flask import g, request
from sqlalchemy import Row, bindparam, select

from termloom_api.context import backends, reading, writing
from termloom_api.finding import find_corpus
from termloom_api.jobs import await_job
from termloom_services.reading.masking import Mask
from termloom_shared.database import now
from termloom_shared.errors import Conflict, Unavailable
from termloom_shared.masking import last_masking, start_masking
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, mask_rules

_RETRY_SECONDS, _RETRY_FAILED_SECONDS = 2, 30
# They quote nothing that is stored, and their jobs come after the masking.
_NOT_HELD = (
    *("corpora.", "builds.", "documents.upload_documents", "documents.fetch_documents"),
    *("documents.put_document", "documents.delete_documents"),
)
_MASKS = select(CorpusRecord.mask, CorpusRecord.mask_patterns, CorpusRecord.applied_masks).where(
    CorpusRecord.workspace == bindparam("workspace"), CorpusRecord.name == bindparam("name")
)


def await_masks() -> None:
    name = (request.view_args or {}).get("corpus")
    if name is None or "workspace" not in g or (request.endpoint or "").startswith(_NOT_HELD):
        return
    deadline = time.monotonic() + backends().settings.refresh_wait_seconds
    while not _is_masked(name) and (job_id := _job_to_await(name)):
        if not await_job(job_id, deadline - time.monotonic()).finished:
            detail = f"The documents of corpus {name} are being masked. Try again soon."
            raise Unavailable("refreshing", detail, job=job_id, retry_after=_RETRY_SECONDS)


def _is_masked(name: str) -> bool:
    with reading() as session:
        row = session.connection().execute(_MASKS, {"workspace": g.workspace, "name": name}).first()
    return row is None or not lacks_masks(row)


def lacks_masks(row: Row) -> bool:
    """Takes a corpus's `mask`, `mask_patterns` and `applied_masks`, which are null where there is none."""
    return not mask_rules(row.mask or (), row.mask_patterns or ()) <= set(row.applied_masks or ())


def _job_to_await(name: str) -> str | None:
    with writing() as session:
        corpus = find_corpus(session, name)
        last = None if corpus.is_masked else last_masking(session, corpus)
        if last and last.error and (last.finished_at or 0) > now(session) - _RETRY_FAILED_SECONDS:
            raise Conflict(
                "masking_failed",
                f"Corpus {name} is not served, since masking its documents failed: {last.error['detail']} "
                "Mend the cause or take the mask off, with PUT on the corpus.",
                job=last.id,
            )
        job = start_masking(session, backends().ledger, corpus)
        return job.id if job else None


def with_masked_text(name: str, body: Json) -> Json:
    """A request's `text` and `documents` as they may wait in a job's parameters. No offset moves."""
    with reading() as session:
        corpus = find_corpus(session, name)
    return Mask(corpus.mask, corpus.mask_patterns).request(body) if corpus.masks else body
