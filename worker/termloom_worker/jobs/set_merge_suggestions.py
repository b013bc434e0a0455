"""Suggests names for a set's members, and members that may be one, by the default thesaurus."""

from itertools import islice

from sqlalchemy import update

from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.merge_suggestions import merge_suggestions
from termloom_services.results.merging import merge_members
from termloom_services.results.pair_edits import known_edits
from termloom_services.results.pair_questions import with_examples
from termloom_services.results.thesaurus import ThesaurusTables
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.ledger.params import SetMergeSuggestionsParams
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.sets import find_set
from termloom_worker.concepts import current_concepts
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.thesauri import generate


def run(job: RunningJob, params: SetMergeSuggestionsParams) -> Json:
    model = StoredModel(job)
    artifact = generate(job, {"method": "encoder" if model.settings.get("encoder") else "default"}, {})
    if artifact.source_id is None:
        with job.write() as session:  # It stays as long as the model, for the next call.
            session.execute(update(Artifact).filter_by(id=artifact.id).values(source_id=model.text.id))
    with job.backends.database.snapshot() as session:
        record = find_set(session, job.corpus_id, params.set)
        judged, concepts = judged_terms(session, record), current_concepts(job, session, job.corpus_id)
    edited = EditedThesaurus(job.load(ThesaurusTables, artifact), known_edits(concepts.known))
    found = merge_suggestions(edited, concepts, merge_members(concepts, judged, record.open), judged)
    shown = with_examples(list(islice(found, params.limit)), model.get(TEXT), model.get(WORDS))
    return {"suggestions": shown, "model": model.sampled_label()}
