"""The corpus's concepts, as a model and people's merges have them now."""

from dataclasses import replace
from enum import Enum, auto

from termloom_api.context import reading
from termloom_api.finding import load_part
from termloom_services.corpus.concepts.links import NAME_LINKS, Doubt
from termloom_services.corpus.words import WORDS
from termloom_services.results.concepts import NO_TEXT, Concepts, in_text
from termloom_shared.judgements.synonyms import known_synonyms
from termloom_shared.records.corpora import CorpusModel


class Linked(Enum):
    """Which of the text's links join names."""

    SURE = auto()
    SEARCHABLE = auto()  # Those that do a search engine no harm.
    NEVER = auto()


def current_concepts(
    corpus_id: str, model: CorpusModel | None, linked: Linked = Linked.SURE, but_set: str | None = None
) -> Concepts:
    """The text's links may name what has been deleted since."""
    words, text = None, NO_TEXT
    if model:
        text = in_text(model.id, words := load_part(model, WORDS))
    with reading() as session:
        known = known_synonyms(session, corpus_id, text, but_set)
    links = None if model is None or linked == Linked.NEVER else load_part(model, NAME_LINKS)
    if links and linked == Linked.SEARCHABLE:
        links = replace(links, sure=links.sure & (links.doubt == Doubt.NONE))
    return Concepts(known, words, links)
