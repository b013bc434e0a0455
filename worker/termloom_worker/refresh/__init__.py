"""What a new model means for stored results: a module for each feature, with a function `orders`."""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy.orm import Session

from termloom_shared.ledger.ledger import Order
from termloom_shared.records.corpora import CorpusModel, CorpusRecord


def refresh_orders(session: Session, corpus: CorpusRecord, model: CorpusModel) -> list[Order]:
    """They must at least leave no result on a model older than `corpus.purge_revision`."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return [order for module in modules for order in module.orders(session, corpus, model)]
