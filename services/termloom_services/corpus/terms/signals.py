"""The signs, besides keyness, that a candidate is a term: how it is built, and how the text uses it."""

import numpy as np

from termloom_services.annotation import Entity, Pos, Text, has_pos
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.strings import among, fold_all, regex_mask
from termloom_services.corpus.abbreviations import find_abbreviations
from termloom_services.corpus.terms.candidates import PASSAGE, TermCandidates
from termloom_services.corpus.terms.proposals import Evidence
from termloom_services.corpus.terms.roles import Roles
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language

Signals = dict[str, np.ndarray]

# Digits or signs, camelCase, or a lone letter.
_SYMBOL = r"[^\pL\pM\s'’‐‑《》-]|\p{Ll}\p{Lu}|^[\p{Ll}\p{Lu}]$"
_SMALL_CORPUS = 50_000  # Words.
_LONGEST_HEADING = 10  # Tokens.
_USUAL_ARTICLES = 0.3  # The share of uses with an article, assumed in a language that has none.


def form_signals(text: Text, words: Words, roles: Roles, found: TermCandidates) -> Signals:
    """What a candidate consists of."""
    language, start, end = get_language(text.language), found.sample.start, found.sample.end
    # Only a capital that nothing else explains tells of a name.
    first, last = roles.capital[start], roles.capital[end - 1]
    telling = (~roles.opens[start] | last & (end - start > 1)) & (not language.capitalises_nouns)
    capitalised = found.share(first & last & ~roles.acronym[start] & telling)
    partly_capitalised = found.share((first != last) & telling)  # "EU participation"
    genitive = among(text.tokens.forms, language.genitives)[text.tokens.form]
    loose = found.tokens_in(roles.function & ~genitive) > 0  # "patients with asthma"
    symbol = regex_mask(found.term, _SYMBOL)
    entity = found.evidence[:, Evidence.ENTITY]
    name = (np.maximum(found.evidence[:, Evidence.NAME], entity) + entity + capitalised) / 3
    # People and places are seldom the subject, so their use must speak for them once they have any.
    incidental = found.share(np.isin(text.entities.kind[end - 1], (Entity.PERSON, Entity.LOCATION))) > 0.5
    name /= np.where(incidental, np.sqrt(found.count), 1)
    return {
        "noun phrase": found.evidence[:, Evidence.PHRASE],
        # Squared, since a word that is a verb half of the time, like "trigger", is still a noun.
        "no noun": np.maximum(found.ids < 0, _other_than_noun(text, roles, found) ** 2),
        "name": name * ~symbol,
        "ill-formed": (symbol | loose) + partly_capitalised / 2,
        "abbreviated": _abbreviated(text, words, found),
    }


def _abbreviated(text: Text, words: Words, found: TermCandidates) -> np.ndarray:
    """1 for a long form, and half for a short one, which counts as a name too."""
    pairs = find_abbreviations(text)
    short, long = (np.isin(found.keys, words.keys([pair[side] for pair in pairs])) for side in (0, 1))
    return np.maximum(long, short / 2)


def _other_than_noun(text: Text, roles: Roles, found: TermCandidates) -> np.ndarray:
    """How often the head is a verb, adjective or adverb, as in "called" and "function returns"."""
    head = found.sample.start if get_language(text.language).head_comes_first else found.sample.end - 1
    pos = text.tags.pos[head]
    verbal = (pos == Pos.UNKNOWN) & roles.word[head] & ~roles.untagged[head]
    return found.share(verbal | has_pos(pos, Pos.VERB, Pos.ADJ, Pos.ADV))


def usage_signals(text: Text, words: Words, roles: Roles, found: TermCandidates) -> Signals:
    """What stands around a candidate."""
    language, form = get_language(text.language), text.tokens.form
    start, end = found.sample.start, found.sample.end
    opens, closes = roles.opens[start], roles.opens.take(end, mode="wrap")
    left, right = start - 1, np.where(closes, end - 1, end)
    folded = fold_all(text.tokens.forms)
    pause = regex_mask(folded, "^[.,;:)。、،।]$") | among(folded, language.conjunctions)
    free = roles.function[left] & ~opens & pause[form[right]] & ~closes
    after_article = among(folded, language.articles)[form[left]] & ~opens
    with_article = found.share(after_article) if language.articles else _USUAL_ARTICLES
    governs = ((text.tags.pos[right] == Pos.ADP) | roles.number[right]) & ~closes
    word = words.vocabulary.word
    # A preposition and a bare noun between pauses: "for example", "in addition".
    aside = (text.tags.pos[left] == Pos.ADP) & ~opens & (roles.opens[left] | ~before(roles.word)[left])
    aside &= ~roles.word[right] & ~found.is_phrase[found.sample.phrase]
    formulaic = _sameness(found, word[form[left]]) + _sameness(found, word[form[right]])
    return {
        "use": (np.log(found.count) + np.log1p(with_article * found.count)) / 2,
        "free use": np.log1p(found.share(free) * found.count),
        "recurring phrase": found.is_phrase * (2 * np.log(found.count) - formulaic),
        "formulaic": formulaic,
        "aside": found.share(aside) * found.count / (found.count + 1),
        "needs a complement": found.share(governs) * found.count / (found.count + 1),
    }


def _sameness(found: TermCandidates, neighbours: np.ndarray) -> np.ndarray:
    """How far the neighbours' entropy is from the most that it could be: far for "example", after "for"."""
    pairs, repeats = np.unique(pair_keys(found.sample.phrase, neighbours), return_counts=True)
    return np.bincount(pairs >> 32, repeats * np.log(repeats)) / np.bincount(found.sample.phrase)


def largeness(roles: Roles, chosen: np.ndarray) -> float:
    """The log of how many times a small corpus the chosen tokens are, or 0."""
    return np.log(max(1, np.count_nonzero(chosen & roles.word) / _SMALL_CORPUS))


def placement_signals(text: Text, roles: Roles, found: TermCandidates, chosen: np.ndarray) -> Signals:
    """Where in the text a candidate stands."""
    tokens = text.tokens
    unpunctuated = roles.word[tokens.sentence_starts[1:] - 1]
    short = np.diff(tokens.sentence_starts) <= _LONGEST_HEADING
    heading = tokens.opens_block & after(tokens.opens_block) & short & unpunctuated
    passages = np.count_nonzero(chosen) / PASSAGE
    by_chance = -passages * np.expm1(-found.count / passages)
    return {
        "burstiness": np.log((by_chance + 1) / (found.passages + 1)).clip(0),
        "confined": largeness(roles, chosen) / found.passages,
        "in a heading": found.share(heading[tokens.sentence_of(found.sample.start)]) > 0,
    }
