"""The corpus's concepts, as a model and people's merges have them now."""

from termloom_api.context import reading
from termloom_api.finding import load_part
from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.words import WORDS
from termloom_services.results.concepts import Concepts
from termloom_shared.judgements.synonyms import known_synonyms
from termloom_shared.records.corpora import CorpusModel


def current_concepts(corpus_id: str, model: CorpusModel | None) -> Concepts:
    """The text's links may name what has been deleted since."""
    with reading() as session:
        known = known_synonyms(session, corpus_id)
    return (
        Concepts(known, load_part(model, WORDS), load_part(model, NAME_LINKS)) if model else Concepts(known)
    )
