"""Gives an imported corpus the archive's masks beside its own, and the key of its masked ids."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from termloom_services.reading.masking import Mask
from termloom_shared.masking import add_masks
from termloom_shared.plain import Json, digest
from termloom_shared.records.corpora import CorpusRecord, DocumentEntry, Shard
from termloom_worker.running import RunningJob

_HASHED = "%*%#" + "_" * 16 + "%"
_KEYLESS = (
    "The archive was downloaded with a read key, so it lacks the key of its masked ids. Documents with such "
    "ids are not known again when they are sent anew. Import an archive that a write key has downloaded."
)


class ArchivedMasks:
    def __init__(self, header: Json, corpus: Json) -> None:
        """Takes the masks' settings out of the corpus's columns."""
        self._kinds, self._patterns = corpus.pop("mask", []), corpus.pop("mask_patterns", [])
        self._key, self._key_digest = corpus.pop("mask_key", None), header.get("mask_key_digest")
        self._applied = list(map(str, corpus.pop("applied_masks", ())))
        Mask(self._kinds, self._patterns)  # Refuses a pattern that cannot be used.

    def restore(self, session: Session, job: RunningJob) -> list[str]:
        """Has a job apply the masks that the documents lack. Gives notes for the user."""
        corpus = session.get_one(CorpusRecord, job.corpus_id)
        corpus.applied_masks = self._applied
        add_masks(session, job.backends.ledger, corpus, self._kinds, self._patterns)
        own = (Shard.corpus_id == corpus.id, DocumentEntry.shard_id == Shard.id)
        hashed = DocumentEntry.id.like(_HASHED) | DocumentEntry.file.like(_HASHED)
        if not session.scalar(select(exists().where(*own, hashed))):
            return []  # Its own key is the better one, since no file holds it.
        key = self._key or self._key_in(session, corpus.workspace)
        corpus.mask_key = key or corpus.mask_key
        return [] if key else [_KEYLESS]

    def _key_in(self, session: Session, workspace: str) -> str | None:
        """Only there: a reader who can write in another workspace would get to test guesses."""
        keys = session.scalars(select(CorpusRecord.mask_key).filter_by(workspace=workspace)).all()
        return next((key for key in keys if digest(key) == self._key_digest), None)
