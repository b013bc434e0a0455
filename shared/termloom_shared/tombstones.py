"""Finds the deleted text that is still stored, so that answers can leave it out."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel, Tombstone

# The ids of the documents that each revision removed; and each stored model's revision and catalog. An
# earlier release's model comes without that, since its deletions may have left no tombstones.
Unpurged = tuple[dict[int, list[str]], list[tuple[int, Artifact | None]]]


def unpurged(session: Session, corpus_id: str, revision: int, draft_id: str = "") -> Unpurged:
    """For the deletions up to `revision`. Read it in one snapshot with what is to be redacted."""
    tombstones = session.scalars(
        select(Tombstone).where(Tombstone.corpus_id == corpus_id, Tombstone.revision <= revision)
    )
    models = select(CorpusModel, Artifact).join(Artifact, Artifact.id == CorpusModel.text_id)
    complete = CorpusModel.number.is_not(None) | (CorpusModel.id == draft_id)
    return {revision: [], **{one.revision: one.documents for one in tombstones}}, [
        (model.revision, None if text.is_outdated or (model.number and model.is_outdated) else text)
        for model, text in session.execute(models.where(CorpusModel.corpus_id == corpus_id, complete)).all()
    ]
