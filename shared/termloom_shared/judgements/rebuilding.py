"""Works out the subjects of logs that came without them: from a migration or from an archive."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.judgements.glossary import GlossaryLog
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.thesauri import ThesaurusLog
from termloom_shared.records.glossaries import GlossaryRecord
from termloom_shared.records.judgements import JudgementLog
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.sets import SetRecord
from termloom_shared.records.thesauri import ThesaurusRecord

_LOGS: dict[Any, Any] = {
    SetRecord: SetLog,
    RelationRecord: RelationLog,
    ThesaurusRecord: ThesaurusLog,
    GlossaryRecord: GlossaryLog,
}


def rebuild_logs(session: Session) -> None:
    for kind, log in _LOGS.items():
        for owner in session.scalars(
            select(kind).join(JudgementLog).where(JudgementLog.counts.is_(None))
        ).all():
            log(session, owner).rebuild()
