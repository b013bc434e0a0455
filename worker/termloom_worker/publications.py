"""Takes deleted documents' words out of what is remembered of earlier exports."""

from itertools import chain

from sqlalchemy import select

from termloom_services.results.redaction import Redaction
from termloom_shared.records.publications import RuleExport
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_worker.running import RunningJob

_LISTS = ("rules", "added", "removed")


def purge_rule_exports(job: RunningJob, redaction: Redaction) -> None:
    """A lost word becomes null, so that the next export still counts its rule as removed."""
    exports = select(RuleExport).join(ThesaurusRecord).where(ThesaurusRecord.corpus_id == job.corpus_id)
    with job.read() as session:
        pairs = [pair for one in session.scalars(exports) for name in _LISTS for pair in getattr(one, name)]
    if lost := redaction.lost(filter(None, chain.from_iterable(pairs))):
        with job.write() as session:
            for export in session.scalars(exports):
                for name in _LISTS:
                    kept = [
                        [None if word in lost else word for word in pair] for pair in getattr(export, name)
                    ]
                    setattr(export, name, kept)
