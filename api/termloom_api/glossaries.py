"""Reads a corpus's glossary, which is ranked when somebody asks for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from sqlalchemy.orm import Session

from termloom_api.context import backends, reading, writing
from termloom_api.finding import find_corpus, load_artifact, load_part
from termloom_api.freshness import Served, awaited, model_source
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.results.glossary import GlossaryTables, names_for_verdicts
from termloom_shared.judgements.glossary import GlossaryLog, named_terms
from termloom_shared.judgements.terms import named_counts
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, current_model, no_model
from termloom_shared.records.glossaries import GlossaryRecord, glossary_of
from termloom_shared.records.judgements import count_conflicts
from termloom_shared.records.sets import find_set
from termloom_shared.staleness import Inputs

Found = tuple[Served[CorpusModel | None], GlossaryRecord | None]


@dataclass(frozen=True)
class ServedGlossary:
    glossary: GlossaryTables
    record: GlossaryRecord
    model: Served[CorpusModel]

    def select(self, filters: Json) -> np.ndarray:
        if "set" in filters:
            with reading() as session:
                find_set(session, self.record.corpus_id, filters["set"])
        return self.glossary.select(**filters)


def served_glossary(corpus: str, fresh: bool = False, caught_up: bool = True) -> ServedGlossary:
    def find(session: Session, inputs: Inputs) -> list[GlossaryRecord | None]:
        record = glossary_of(session, inputs.corpus.id)
        return (
            [None, record] if record in session and inputs.model and not inputs.model.preliminary else [None]
        )

    def read(session: Session, inputs: Inputs, found: list) -> Found:
        source = model_source(session, inputs)
        if (record := found[-1]) is None:
            return source, None
        stale = source.labels["stale"] + inputs.causes(record)
        labels = {"stale": stale, "version": record.made_from["judgements"]}
        return replace(source, labels=source.labels | labels), record

    while True:
        source, record = awaited(corpus, find, fresh, read, caught_up)
        if source.record is None:
            raise no_model(source.corpus)
        if record:
            glossary = load_artifact(GlossaryTables, record.artifact_id or "")
            source = replace(source, labels=source.labels | {"model": source.labels["model"] | glossary.note})
            return ServedGlossary(glossary, record, cast(Served[CorpusModel], source))
        with writing() as session:  # Its first reader.
            session.add(glossary_of(session, find_corpus(session, corpus).id))


def judging_terms(corpus: str, body: Json) -> Callable[[GlossaryLog], int | None]:
    """The change that a loaded `GlossaryJudgements` asks for. It waits for no ranking, and needs no model."""
    with backends().database.snapshot() as session:
        corpus_id = find_corpus(session, corpus).id
        model, record = current_model(session, corpus_id), glossary_of(session, corpus_id)
    names = {}
    if model and not model.is_outdated:
        glossary = load_artifact(GlossaryTables, record.artifact_id or "") if record.is_readable else None
        words, terms = load_part(model, WORDS), load_part(model, TERMS)
        names = names_for_verdicts(words, terms, glossary, list(named_terms(body)))
    return lambda log: log.judge(body, names)


def describe_glossary(corpus: str, _name: str = "") -> Json:
    with backends().database.snapshot() as session:
        log = GlossaryLog(session, glossary_of(session, find_corpus(session, corpus).id))
        fields = {"name": log.owner.name, "version": log.owner.version, **named_counts(log.counts)}
        return fields | {"conflicts": count_conflicts(session, log.owner)}
