"""Finds the relations that are frequent between two kinds of argument."""

from termloom_services.corpus.words import WORDS
from termloom_services.relations.suggestions import suggest_relations
from termloom_shared.ledger.params import RelationSuggestionParams
from termloom_shared.plain import Json
from termloom_worker.concepts import current_concepts
from termloom_worker.models import StoredModel
from termloom_worker.relations import current_arguments, definition_of
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: RelationSuggestionParams) -> Json:
    model, fields = StoredModel(job), params.as_json()
    words = model.get(WORDS)

    def current() -> list[Json]:
        with job.backends.database.snapshot() as session:
            concepts = current_concepts(job, session, job.corpus_id)
            return current_arguments(session, job.corpus_id, words, concepts, fields)

    # Judging on while an open set's tagger learns must not start the job over.
    definition = definition_of(fields, job.remember("arguments", current))
    return {**suggest_relations(model, definition, params.limit), "model": model.label()}
