"""Orders a thesaurus made again once documents that it came from have been deleted."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import ThesaurusPurgeParams
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.records.thesauri import ThesaurusRecord, thesaurus_lane


def orders(session: Session, corpus: CorpusRecord, model: CorpusModel) -> list[Order]:
    """Only deletions make a thesaurus change unasked."""
    outdated = select(ThesaurusRecord).where(
        ThesaurusRecord.corpus_id == corpus.id, ThesaurusRecord.model_revision < corpus.purge_revision
    )
    return [
        Order(ThesaurusPurgeParams(id=record.id), lane=thesaurus_lane(record.name), model_id=model.id)
        for record in session.scalars(outdated)
    ]
