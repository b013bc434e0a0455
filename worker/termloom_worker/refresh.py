"""What a new model means for stored results."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import RelationParams, ThesaurusPurgeParams
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.records.relations import RelationRecord, relation_lane
from termloom_shared.records.thesauri import ThesaurusRecord, thesaurus_lane


def refresh_orders(session: Session, corpus: CorpusRecord, model: CorpusModel) -> list[Order]:
    """They must at least leave no result on a model older than `corpus.purge_revision`."""
    # Every relation is learned again, which brings in added documents and drops deleted ones.
    relations = select(RelationRecord.name).where(
        RelationRecord.corpus_id == corpus.id, RelationRecord.model_id.is_distinct_from(model.id)
    )
    # Only deletions make a thesaurus change unasked.
    thesauri = select(ThesaurusRecord).where(
        ThesaurusRecord.corpus_id == corpus.id, ThesaurusRecord.model_revision < corpus.purge_revision
    )
    return [update_order(name, model) for name in session.scalars(relations)] + [
        Order(ThesaurusPurgeParams(id=record.id), lane=thesaurus_lane(record.name), model_id=model.id)
        for record in session.scalars(thesauri)
    ]


def update_order(name: str, model: CorpusModel) -> Order:
    return Order(RelationParams(name=name), lane=relation_lane(name), model_id=model.id)
