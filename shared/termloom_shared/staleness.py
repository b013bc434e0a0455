"""What a stored result is made from, and why it is stale.

A relation, a thesaurus, an open set or a glossary records the versions of its inputs in `made_from`. A model
records the revision of the documents that it holds.
"""

from collections.abc import Sequence
from functools import cached_property

from sqlalchemy import Row, bindparam, select
from sqlalchemy.orm import Session

from termloom_shared.plain import Json, digest
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, current_model
from termloom_shared.records.glossaries import GlossaryRecord
from termloom_shared.records.relations import SET_SIDES, RelationRecord, describe_relation, sides_of
from termloom_shared.records.resources import Resource
from termloom_shared.records.sets import SetRecord
from termloom_shared.records.thesauri import ThesaurusRecord, describe_thesaurus

StoredResult = RelationRecord | ThesaurusRecord | SetRecord | GlossaryRecord

_SETS = select(SetRecord.name, SetRecord.created_at, SetRecord.version, SetRecord.open, SetRecord.size).where(
    SetRecord.corpus_id == bindparam("corpus")
)
_DETAILS = {
    "documents_deleted": "Documents were deleted or replaced since it was made. Their text is left out.",
    "documents_added": "Documents were added since it was made. A build takes them in.",
    "release": "An earlier release made it.",
    "failure": "Its last refresh failed.",
    "model": "The corpus's model has changed.",
    "judgements": "It has yet to learn from the latest judgements.",
    "head_set": "Set {head_set} has changed.",
    "tail_set": "Set {tail_set} has changed.",
    "set": "The set has changed.",
    "sets": "A set has changed.",
    "synonyms": "Names were merged or kept apart in a set or a thesaurus.",
    "rivals": "Another set has changed, which an open set may compete with.",
    "relations": "Another relation over the same sets has changed.",
    "word_list": "The word list {name} has changed.",
    "vectors": "The vectors {name} have changed.",
    "settings": "The corpus's language or stop words have changed.",
}


class Inputs:
    """The versions that a corpus's inputs have now."""

    def __init__(self, session: Session, corpus_id: str) -> None:
        self._session = session
        self.corpus = session.get_one(CorpusRecord, corpus_id)

    @cached_property
    def model(self) -> CorpusModel | None:
        """The one that serves, which may be preliminary."""
        return current_model(self._session, self.corpus.id, allow_preliminary=True)

    @cached_property
    def results(self) -> list[StoredResult]:
        """Those that follow by themselves. An open set's mentions and the glossary are made for a reader."""
        return [
            *self._relations,
            *self._session.scalars(select(ThesaurusRecord).filter_by(corpus_id=self.corpus.id)),
        ]

    def of_relation(self, name: str, definition: Json, judgements: int) -> Json:
        sets = {side: self._sets.get(definition[side]) for side in SET_SIDES}
        rivals = self._rivals_of([definition[side] for side in SET_SIDES])
        others = sorted(self._taught[one.id] for one in self.rival_relations(name, definition))
        own: Json = {"model": self._model_number, "judgements": judgements}
        if any(definition[side] for side in SET_SIDES):
            own |= self._synonyms
        return {**own, **sets, **rivals, "relations": digest(others) if others else None}

    def rival_relations(self, name: str, definition: Json) -> list[RelationRecord]:
        """Those over the same sets or types, in either order. Only the default method learns from them."""
        sides = sides_of(definition)
        if definition["method"] != "default" or not any(map(any, sides)):
            return []
        others = (one for one in self._relations if one.name != name)
        return [one for one in others if sides_of(one.definition) in (sides, sides[::-1])]

    def of_set(self, name: str) -> Json:
        own = {"model": self._model_number, "set": self._sets.get(name)}
        return own | self._rivals_of([name]) | self._synonyms

    def of_glossary(self, judgements: int) -> Json:
        return {
            "model": self._model_number,
            "judgements": judgements,
            "sets": digest(sorted(self._sets.items())),
            **self._synonyms,
        }

    def of_thesaurus(self, options: Json) -> Json:
        """A word list that has been deleted is left out: the thesaurus keeps what it was made with."""
        named = (f"{kind}:{name}" for kind, name in ThesaurusRecord.resources(options))
        return {
            "model": None if "vectors" in options else self._model_number,
            "settings": digest(self.corpus.language, options.get("stop_words", self.corpus.stop_words)),
            **{key: self._resources[key] for key in named if key in self._resources},
        }

    def moved(self, result: StoredResult) -> list[str]:
        """The inputs that a refresh would catch up with."""
        if result.is_outdated or result.made_from is None:
            return ["release" if result.is_outdated else "failure"]
        if isinstance(result, RelationRecord):
            versions = self.of_relation(result.name, result.definition, result.version)
        elif isinstance(result, SetRecord):
            versions = self.of_set(result.name)
        elif isinstance(result, GlossaryRecord):
            versions = self.of_glossary(result.version)
        else:
            versions = self.of_thesaurus(result.options)
        return [name for name, version in versions.items() if result.made_from.get(name) != version]

    def causes(self, result: StoredResult) -> list[Json]:
        """An answer's `stale`. Additions that a newer model has need no other build."""
        moved, revision = self.moved(result), result.model_revision
        if revision is not None and self.model and revision >= self.corpus.purge_revision:
            revision = max(revision, self.model.revision)
        names = result.definition if isinstance(result, RelationRecord) else {}
        return document_causes(revision, self.corpus.revision, self.corpus.purge_revision) + [
            _cause(kind, **names, name=name) for kind, _, name in (one.partition(":") for one in moved)
        ]

    @property
    def model_causes(self) -> list[Json]:
        corpus, made_at = self.corpus, self.model.revision if self.model else None
        return document_causes(made_at, corpus.revision, corpus.purge_revision)

    @property
    def is_up_to_date(self) -> bool:
        """Whether a build would find nothing to do."""
        built = self._model_number is not None and not self.model_causes
        return built and not any("model" in self.moved(result) for result in self.results)

    @property
    def _model_number(self) -> int | None:
        return self.model.number if self.model and not self.model.preliminary else None

    @property
    def _synonyms(self) -> Json:
        """Left out until there are any, so that what an earlier release stored stays fresh."""
        return {"synonyms": self.corpus.synonyms_version} if self.corpus.synonyms_version else {}

    def _rivals_of(self, names: list[str | None]) -> Json:
        """Any other set counts, as only its members tell whether it is a rival."""
        if not any(one.open for one in self._set_rows if one.name in names):
            return {}
        others = (one for one in self._set_rows if one.size and one.name not in names)
        return {"rivals": digest(sorted((one.created_at, one.version) for one in others))}

    @cached_property
    def _relations(self) -> Sequence[RelationRecord]:
        relations = select(RelationRecord).filter_by(corpus_id=self.corpus.id)
        return self._session.scalars(relations.order_by(RelationRecord.created_at)).all()

    @cached_property
    def _taught(self) -> dict[str, str]:
        """What people have said of each relation. What it has learned is no input, so there are no loops."""
        return {one.id: digest(one.created_at, one.version, one.definition) for one in self._relations}

    @cached_property
    def _sets(self) -> dict[str, list[float | str]]:
        """A set that was deleted and made anew starts at version 0 again."""
        return {one.name: [one.created_at, one.version, *["open"] * one.open] for one in self._set_rows}

    @cached_property
    def _set_rows(self) -> Sequence[Row]:
        return self._session.execute(_SETS, {"corpus": self.corpus.id}).all()

    @cached_property
    def _resources(self) -> dict[str, float]:
        resources = self._session.scalars(select(Resource).filter_by(corpus_id=self.corpus.id))
        return {f"{one.kind}:{one.name}": one.created_at for one in resources}


def describe_result(session: Session, result: StoredResult, inputs: Inputs | None = None) -> Json:
    stale = (inputs or Inputs(session, result.corpus_id)).causes(result)
    if isinstance(result, RelationRecord):
        return describe_relation(session, result) | {"stale": stale}
    assert isinstance(result, ThesaurusRecord)
    return describe_thesaurus(session, result) | {"stale": stale}


def document_causes(made_at: int | None, revision: int, purge_revision: int) -> list[Json]:
    """Why something that holds the documents of revision `made_at` is stale, given the corpus's revisions."""
    if made_at is None or made_at >= revision:
        return []
    return [_cause("documents_deleted" if made_at < purge_revision else "documents_added")]


def _cause(cause: str, **names: object) -> Json:
    return {"cause": cause, "detail": _DETAILS[cause].format(**names)}
