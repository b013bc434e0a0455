"""Keyness: the log of how much commoner a candidate is here than elsewhere."""

from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Entity, Text
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import encode, fold_all
from termloom_services.corpus.filters import matching_sentences
from termloom_services.corpus.matching import find
from termloom_services.corpus.terms.candidates import Candidates
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.terms.roles import Roles
from termloom_services.corpus.words import FUNCTION_POS, Words
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

_UNSEEN = 0.5  # The count that a term is given in a background that lacks it.
_RAREST_WORD = 1e-7


@dataclass(frozen=True)
class Background:
    """A reference corpus, against which terms' frequencies are compared."""

    text: Text
    words: Words
    terms: TermIndex


def against_corpus(
    language: str, found: Candidates, chosen: np.ndarray, background: Background
) -> np.ndarray:
    """`chosen` is the mask of the tokens that the candidates were counted in."""
    text, phrases = background.text, found.term.to_pylist()
    if text.language != language:
        raise InvalidInput(
            "language_mismatch",
            f"The background is in {text.language} and the corpus in {language}. Choose another.",
        )
    indexed = background.terms.ids(background.words, phrases)
    outside = np.flatnonzero(indexed < 0)
    met = find(background.words, [phrases[number] for number in outside]).whole_tokens(background.words)
    counts = np.bincount(
        outside[met.phrase[~text.repeated[text.tokens.sentence_of(met.start)]]], minlength=len(found)
    )
    counts[indexed >= 0] = background.terms.count[indexed[indexed >= 0]]
    size = np.diff(text.tokens.sentence_starts)[~text.repeated].sum()
    return np.log(found.count / chosen.sum() * max(size, 1) / (counts + _UNSEEN))


def against_language(
    text: Text, words: Words, roles: Roles, found: Candidates, chosen: np.ndarray
) -> np.ndarray | None:
    """None without a frequency list. Lists know only words, so a phrase counts as its plainest one."""
    import wordfreq

    if text.language not in wordfreq.available_languages():
        return None
    word, form = words.vocabulary.word, text.tokens.form
    content = (roles.word & ~roles.function)[found.token]
    owner, held = found.owner[content], word[form[found.token[content]]]
    # A word's frequency is that of all its inflections. The lists write "U.S." as "u.s".
    spellings, spelling = encode(fold_all(text.tokens.forms))
    pairs = np.unique(pair_keys(word, spelling)[np.isin(word, held)])
    general = wordfreq.get_frequency_dict(text.language)
    listed = [general.get(one.strip(".'’"), 0) for one in spellings.take(pairs.astype(np.int32)).to_pylist()]
    elsewhere = np.bincount(pairs >> 32, listed, len(word)).clip(max(_RAREST_WORD, min(general.values())))
    here = np.bincount(word[form[chosen & roles.word]], minlength=len(word))
    keyness = np.full(len(found), np.inf)
    np.minimum.at(keyness, owner, np.log(here[held] / here.sum() / elsewhere[held]))
    return np.nan_to_num(keyness, posinf=0)


_CANDIDATES = 30_000
_DAMPING = 0.8


@dataclass(frozen=True)
class KeyPhrases:
    """Best first."""

    ids: np.ndarray
    scores: np.ndarray
    counts: np.ndarray  # In the chosen documents, as `TermIndex.count` counts.
    against: str  # "corpus", "general" or, for a language without a frequency list, "nothing".


def key_phrases(
    text: Text, terms: TermIndex, where: Json, background: Background | None = None
) -> KeyPhrases:
    """A term's score is the log of how much commoner it is here, times the root of how widely it is used."""
    chosen = matching_sentences(text, where) & ~text.repeated
    if not chosen.any():
        raise InvalidInput("no_documents", "No document matches the filter. Check its fields and values.")
    size = np.diff(text.tokens.sentence_starts)[chosen].sum()
    counts, uses = _usage(text, terms, chosen)
    uses *= (terms.completeness >= COMPLETE) & ~np.isin(terms.kind, (Entity.DATE, Entity.QUANTITY))
    ids = np.argsort(-uses, kind="stable")[: min(_CANDIDATES, np.count_nonzero(uses))]
    if background:
        rates = _rates(terms, ids, text.language, background)
        against, log_ratio = "corpus", np.log(counts[ids] / size / rates)
    else:
        against, log_ratio = _against_language(text, terms, ids, chosen)
    scores = log_ratio * np.sqrt(uses[ids])
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
    return KeyPhrases(ids[order], scores[order], counts[ids[order]], against)


def _usage(text: Text, terms: TermIndex, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Occurrences, and uses as a whole term with each document's count damped to its root."""
    sentence, owner = text.tokens.sentence_of(terms.start), terms.owner().astype(np.int64)
    inside = chosen[sentence]
    whole = inside & terms.whole
    pairs, repeats = np.unique(
        owner[whole] << 32 | text.tokens.document_of(sentence[whole]), return_counts=True
    )
    return np.bincount(owner[inside], minlength=len(terms)), np.bincount(
        pairs >> 32, np.sqrt(repeats), len(terms)
    ).astype(float)


def _rates(terms: TermIndex, ids: np.ndarray, language: str, background: Background) -> np.ndarray:
    text, phrases = background.text, terms.term.take(ids).to_pylist()
    if text.language != language:
        raise InvalidInput(
            "language_mismatch",
            f"The background is in {text.language} and the corpus in {language}. Choose another.",
        )
    indexed = background.terms.ids(background.words, phrases)
    outside = np.flatnonzero(indexed < 0)
    found = find(background.words, [phrases[number] for number in outside]).whole_tokens(background.words)
    counts = np.bincount(
        outside[found.phrase[~text.repeated[text.tokens.sentence_of(found.start)]]], minlength=len(ids)
    )
    counts[indexed >= 0] = background.terms.count[indexed[indexed >= 0]]
    return (counts + _UNSEEN) / np.diff(text.tokens.sentence_starts)[~text.repeated].sum()


def _against_language(
    text: Text, terms: TermIndex, ids: np.ndarray, chosen: np.ndarray
) -> tuple[str, np.ndarray]:
    """Frequency lists know only words, so a phrase is as special as its content words are together."""
    import wordfreq

    if text.language not in wordfreq.available_languages():
        return "nothing", np.ones(len(ids))
    tokens, first = text.tokens, terms.offsets[ids]
    owner, token = spread(terms.start[first], terms.end[first])
    content = ~np.isin(text.tags.pos[token], FUNCTION_POS)
    spellings, spelling = encode(fold_all(tokens.forms))
    here = np.bincount(spelling[tokens.form[tokens.per_token(chosen)]], minlength=len(spellings))
    used, word = np.unique(spelling[tokens.form[token[content]]], return_inverse=True)
    written, general = spellings.take(used).to_pylist(), wordfreq.get_frequency_dict(text.language)
    # The lists write "U.S." as "u.s", and end at some least frequency.
    floor = max(_RAREST_WORD, min(general.values()))
    elsewhere = np.array([max(general.get(one.strip("."), 0), floor) for one in written])
    lettered = np.array([any(map(str.isalpha, one)) for one in written], bool)
    ratios = np.log(np.maximum(here[used], 1) / here.sum() / elsewhere) * lettered
    sizes = np.bincount(owner[content], lettered[word], len(ids))
    return "general", np.bincount(owner[content], ratios[word], len(ids)) / np.maximum(sizes, 1) ** _DAMPING
