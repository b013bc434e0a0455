"""Finds the deleted text that is still stored, so that answers can leave it out."""

from collections.abc import Callable

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.records.artifacts import Artifact, find_artifact
from termloom_shared.records.corpora import CorpusModel, Tombstone

# The ids of the documents that each revision removed; and each stored model's revision, text and words. An
# earlier release's model comes without words, since its deletions may have left no tombstones.
Unpurged = tuple[dict[int, list[str]], list[tuple[int, Artifact, Artifact | None]]]


def unpurged(
    session: Session, corpus_id: str, revision: int, words_recipe: Callable[[str], str], draft_id: str = ""
) -> Unpurged:
    """For the deletions up to `revision`. Read it in one snapshot with what is to be redacted."""
    tombstones = session.scalars(
        select(Tombstone).where(Tombstone.corpus_id == corpus_id, Tombstone.revision <= revision)
    )
    models = select(CorpusModel, Artifact).join(Artifact, Artifact.id == CorpusModel.text_id)
    complete = CorpusModel.number.is_not(None) | (CorpusModel.id == draft_id)

    def words(model: CorpusModel, text: Artifact) -> Artifact | None:
        is_old = model.number and model.is_outdated
        return None if is_old else find_artifact(session, corpus_id, words_recipe(text.recipe))

    return {revision: [], **{one.revision: one.documents for one in tombstones}}, [
        (model.revision, text, words(model, text))
        for model, text in session.execute(models.where(CorpusModel.corpus_id == corpus_id, complete)).all()
    ]
