"""Tags without a model: lemmas from a dictionary, and the parts of speech that spelling gives away."""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow.compute as pc

from termloom_services.analysis.lemmas import dictionary_lemmas
from termloom_services.annotation import Pos, Tags, Tokens
from termloom_services.arrays.strings import among, compact, regex_mask, strings, unify

_CAPITALISES_NOUNS = ("de", "lb")


def guess_tags(language: str, tokens: Tokens) -> Tags:
    """Open-class words stay UNKNOWN, except those that a capital marks in mid-sentence."""
    forms = tokens.forms
    lower = pc.utf8_lower(forms)
    acronym = regex_mask(forms, r"^\p{Lu}\p{Lu}")
    classes = {
        Pos.PUNCT: regex_mask(forms, r"^\pP+$"),
        Pos.SYM: regex_mask(forms, r"^[\pS\pP]+$"),
        Pos.NUM: regex_mask(forms, r"^\pN[\pN\pP]*$"),
        **{pos: among(lower, words) & ~acronym for pos, words in _function_words(language).items()},
    }
    pos = np.select(list(classes.values()), list(classes), Pos.UNKNOWN).astype(np.uint8)[tokens.form]

    mid_sentence = ~np.roll(regex_mask(forms, r'^([:"“„«»–—•*¿¡]|-+)$')[tokens.form], 1)
    mid_sentence[tokens.sentence_starts[:-1]] = False
    # A capital means nothing in a line that is written all in capitals.
    has_small = np.logical_or.reduceat(regex_mask(forms, r"\p{Ll}")[tokens.form], tokens.sentence_starts[:-1])
    marked = regex_mask(forms, r"^\p{Lu}")[tokens.form] & mid_sentence & tokens.per_token(has_small)
    initial = regex_mask(forms, r"^\p{Lu}$")[tokens.form] & (language != "en")  # "vitamine D", not "d'".
    pos[marked & ((pos == Pos.UNKNOWN) | initial)] = Pos.NOUN if language in _CAPITALISES_NOUNS else Pos.PROPN

    found = strings(dictionary_lemmas(language, forms.to_pylist()))
    lemmas, (of_found, of_form) = unify([found, forms])
    of_name = np.where(
        regex_mask(found, r"^\p{Lu}"), of_found, of_form
    )  # "Москве" is "Москва"; "Bates" is no "bate".
    lemma = np.where(pos == Pos.PROPN, of_name[tokens.form], of_found[tokens.form])
    return Tags(np.zeros(len(tokens.opens_block), bool), *compact(lemmas, lemma), pos)


@cache
def _function_words(language: str) -> dict[Pos, list[str]]:
    listed = tomllib.loads(files(__package__).joinpath("function_words.toml").read_text("utf-8"))
    if language in listed:
        return {Pos[name]: words.split() for name, words in listed[language].items()}
    from termloom_services.analysis.plain import spacy_language

    return {Pos.PART: list(spacy_language(language).Defaults.stop_words)}
