"""The corpus's concepts, as its model and people's merges have them now."""

from sqlalchemy.orm import Session

from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.words import WORDS
from termloom_services.results.concepts import NO_TEXT, Concepts, in_text
from termloom_shared.judgements.synonyms import known_synonyms
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import current_model
from termloom_worker.running import RunningJob


def current_concepts(job: RunningJob, session: Session, corpus_id: str) -> Concepts:
    """By the model that serves, whichever the job has pinned, so that all who ask get the same members."""
    model = current_model(session, corpus_id, True)
    if model and not model.is_outdated:
        catalog = session.get_one(Artifact, model.text_id)
        words, links = job.view(catalog, WORDS), job.view(catalog, NAME_LINKS)
        return Concepts(known_synonyms(session, corpus_id, in_text(model.id, words)), words, links)
    return Concepts(known_synonyms(session, corpus_id, NO_TEXT))
