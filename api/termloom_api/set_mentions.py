"""Reads a set's mentions in its corpus: a closed set's by lookup, and an open set's as they are stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy.orm import Session

from termloom_api.finding import load_artifact, load_part
from termloom_api.freshness import Served, awaited, model_source
from termloom_api.sets import served_set
from termloom_services.annotation import Text
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT
from termloom_services.results.concordance import in_documents
from termloom_services.results.members import find_members
from termloom_services.results.mention_codes import MentionCodes
from termloom_services.results.set_mentions import SetMentions
from termloom_services.results.tagged import Tagged
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, no_model
from termloom_shared.records.sets import SetRecord, find_set
from termloom_shared.staleness import Inputs


@dataclass(frozen=True)
class ServedMentions:
    text: Text
    words: Words
    mentions: SetMentions
    labels: Json
    version: Any  # For cursors.
    model: CorpusModel
    codes: MentionCodes | None = None

    def describe(self, part: slice = slice(None)) -> Iterator[Json]:
        described = self.mentions.describe(self.text, self.words, part)
        return self.codes.added_to(described, self.mentions.found.take(part)) if self.codes else described


def served_mentions(corpus: str, name: str, query: Json, fresh: bool = False) -> ServedMentions:
    """`query` has `where`, and perhaps `min_confidence` and a `cursor`, which keeps to the stored ones."""
    source, stored_id = _stored(corpus, name, fresh, caught_up=not query.get("cursor"))
    members = []
    if not stored_id:
        listed = served_set(corpus, name, fresh=fresh)
        source, members = listed.model, listed.members
    if (model := source.record) is None:
        raise no_model(source.corpus)
    text, words = load_part(model, TEXT), load_part(model, WORDS)
    if stored_id:
        mentions = load_artifact(SetMentions, stored_id)
    else:
        mentions = SetMentions(Tagged.certain(find_members(words, members).longest()), members)
    sure = mentions.found.at_least(query.get("min_confidence"))
    found = in_documents(text, sure, query["where"], source.deletions.documents)
    # Most judgements leave the names, and so the cursors, as they are.
    version = [model.number, len(found), stored_id or names_of(members)]
    return ServedMentions(text, words, replace(mentions, found=found), source.labels, version, model)


def names_of(members: list[Json]) -> list[Json]:
    return [{"term": one["term"], "aliases": one["aliases"]} for one in members]


def _stored(
    corpus: str, name: str, fresh: bool, caught_up: bool
) -> tuple[Served[CorpusModel | None], str | None]:
    """The model, and the artifact of an open set's mentions in it."""

    def find(session: Session, inputs: Inputs) -> list[SetRecord | None]:
        record = find_set(session, inputs.corpus.id, name)
        return [None, record] if record.open and inputs.model and not inputs.model.preliminary else [None]

    def read(session: Session, inputs: Inputs, found: list) -> tuple[Served[CorpusModel | None], str | None]:
        source = model_source(session, inputs)
        if (record := found[-1]) is None:
            return source, None
        stale = source.labels["stale"] + inputs.causes(record)
        return replace(source, labels=source.labels | {"stale": stale}), record.mentions_id

    return awaited(corpus, find, fresh, read, caught_up)
