"""What a build prepares. Everything else is made when it is first asked for."""

from typing import Any

from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import Part
from termloom_services.sets.profiles.store import profiles_part
from termloom_shared.plain import Json


def default_parts(settings: Json) -> list[Part[Any]]:
    """Settings: dimensions, epochs, window, min_count, seed, encoder and (a preliminary model) quick."""
    return [WORDS, TERMS, NAME_LINKS, profiles_part(settings)]
