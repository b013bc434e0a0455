"""Every relation is learned again on a new model, which brings in added documents and drops deleted ones."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import RelationParams
from termloom_shared.records.corpora import CorpusModel, CorpusRecord
from termloom_shared.records.relations import RelationRecord, relation_lane


def orders(session: Session, corpus: CorpusRecord, model: CorpusModel) -> list[Order]:
    outdated = select(RelationRecord.name).where(
        RelationRecord.corpus_id == corpus.id, RelationRecord.model_id.is_distinct_from(model.id)
    )
    return [update_order(name, model) for name in session.scalars(outdated)]


def update_order(name: str, model: CorpusModel) -> Order:
    return Order(RelationParams(name=name), lane=relation_lane(name), model_id=model.id)
