"""A job as users see it: without what has been deleted or masked since, and saying if it is stale."""

from types import SimpleNamespace

from flask import g
from sqlalchemy import Row

from termloom_api.context import backends
from termloom_api.deletions import Deletions
from termloom_api.jobs import JOB_STATUS
from termloom_api.masking import lacks_masks
from termloom_services.reading.masking import Mask
from termloom_shared.ledger.params import QUOTES, MaskingParams, Quotes
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.staleness import document_causes


def shown_job(status: Row) -> SimpleNamespace:
    """`status` is a row of `JOB_STATUS`."""
    job, sent = SimpleNamespace(**status._asdict()), QUOTES.get(status.kind) == Quotes.REQUEST
    if job.purged_revision is not None and job.purged_revision < job.purge_revision:
        _redact(job, sent)
    if (job.result or job.error) and job.kind != MaskingParams.kind and lacks_masks(status):
        vars(job).update(
            Mask(job.mask, job.mask_patterns).quotations({"result": job.result, "error": job.error})
        )
    if job.result and job.result.get("model") and job.revision is not None and not sent:
        job.result.setdefault("stale", document_causes(job.revision, job.corpus_revision, job.purge_revision))
    return job


def _redact(job: SimpleNamespace, sent: bool) -> None:
    known = g.setdefault("deletions", {})  # For the other jobs of a list.
    with backends().database.snapshot() as session:
        # A purge may have ended since, and taken with it all that tells which text was deleted.
        status = session.connection().execute(JOB_STATUS, {"id": job.id}).one()
        if (key := (job.corpus_id, status.purge_revision)) not in known:
            known[key] = Deletions.after(session, session.get_one(CorpusRecord, job.corpus_id), 0)
    vars(job).update(
        known[key].redaction.apply_to_job(status.result, status.error, status.purged_revision, sent)
    )
