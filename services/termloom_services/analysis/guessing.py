"""Tags without a model: lemmas from a dictionary, and the parts of speech that spelling gives away."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.analysis.lemmas import dictionary_lemmas
from termloom_services.annotation import Pos, Tags, Tokens
from termloom_services.arrays.masks import before
from termloom_services.arrays.strings import among, compact, regex_mask, strings, unify
from termloom_services.languages.language import get_language


def guess_tags(language: str, tokens: Tokens) -> Tags:
    pos = guess_pos(language, tokens)
    lemmas = guess_lemmas(language, tokens.forms, tokens.form, pos)
    return Tags(np.zeros(len(tokens.opens_block), bool), *lemmas, pos)


def guess_pos(language: str, tokens: Tokens) -> np.ndarray:
    """Open-class words stay UNKNOWN, except those that a capital marks in mid-sentence."""
    forms, known = tokens.forms, get_language(language)
    function_words = known.function_words or {"PART": known.stop_words}
    lower = pc.utf8_lower(forms)
    acronym = regex_mask(forms, r"^\p{Lu}\p{Lu}")
    classes = {
        Pos.PUNCT: regex_mask(forms, r"^\pP+$"),
        Pos.SYM: regex_mask(forms, r"^[\pS\pP]+$"),
        Pos.NUM: regex_mask(forms, r"^\pN[\pN\pP]*$"),
        **{Pos[tag]: among(lower, words) & ~acronym for tag, words in function_words.items()},
    }
    pos = np.select(list(classes.values()), list(classes), Pos.UNKNOWN).astype(np.uint8)[tokens.form]

    mid_sentence = ~before(regex_mask(forms, r'^([:"“„«»–—•*¿¡]|-+)$')[tokens.form])
    mid_sentence[tokens.sentence_starts[:-1]] = False
    # A capital means nothing in a line that is written all in capitals.
    has_small = np.logical_or.reduceat(regex_mask(forms, r"\p{Ll}")[tokens.form], tokens.sentence_starts[:-1])
    marked = regex_mask(forms, r"^\p{Lu}")[tokens.form] & mid_sentence & tokens.per_token(has_small)
    # A lone capital is a name, as in "vitamine D", unless it may be a word such as the English "I".
    initial = regex_mask(forms, r"^\p{Lu}$")[tokens.form] & (not known.capitalises_pronoun)
    pos[marked & ((pos == Pos.UNKNOWN) | initial)] = Pos.NOUN if known.capitalises_nouns else Pos.PROPN
    return pos


def guess_lemmas(
    language: str, forms: pa.Array, form: np.ndarray, pos: np.ndarray
) -> tuple[pa.Array, np.ndarray]:
    """As in `Tags`, for tokens with these forms and parts of speech."""
    found = strings(dictionary_lemmas(language, forms.to_pylist()))
    lemmas, (of_found, of_form) = unify([found, forms])
    of_name = np.where(
        regex_mask(found, r"^\p{Lu}"), of_found, of_form
    )  # "Москве" is "Москва"; "Bates" is no "bate".
    return compact(lemmas, np.where(pos == Pos.PROPN, of_name[form], of_found[form]))
