"""The corpus's concepts, as its model and people's merges have them now."""

from sqlalchemy.orm import Session

from termloom_services.corpus.concepts.links import NAME_LINKS, NameLinks
from termloom_services.corpus.words import WORDS, Words
from termloom_services.results.concepts import NO_TEXT, Concepts, in_text
from termloom_shared.judgements.synonyms import known_synonyms
from termloom_shared.records.artifacts import Artifact, find_artifact
from termloom_shared.records.corpora import current_model
from termloom_worker.running import RunningJob


def current_concepts(job: RunningJob, session: Session, corpus_id: str) -> Concepts:
    """By the model that serves, whichever the job has pinned, so that all who ask get the same members."""
    model = current_model(session, corpus_id, True)
    if model and not model.is_outdated:
        text = session.get_one(Artifact, model.text_id).recipe
        words, links = (find_artifact(session, corpus_id, part.recipe(text)) for part in (WORDS, NAME_LINKS))
        if words and links:
            loaded = job.load(Words, words)
            known = known_synonyms(session, corpus_id, in_text(model.id, loaded))
            return Concepts(known, loaded, job.load(NameLinks, links))
    return Concepts(known_synonyms(session, corpus_id, NO_TEXT))
