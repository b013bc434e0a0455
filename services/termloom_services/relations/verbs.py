"""From seed verbs to their mentions, their paraphrases and their opposites."""

from collections import Counter

import numpy as np
import pyarrow.compute as pc
from scipy.special import bdtrc

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.keys import mix, string_keys
from termloom_services.arrays.strings import take_chunked
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language
from termloom_services.languages.stems import stems
from termloom_services.relations.candidates.clauses import MUTUAL, TO_OBJECT, Clauses, passive_key
from termloom_services.relations.candidates.graph import preposition_key
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.candidates.paths import down
from termloom_services.results.mentions import Assertion

_NEGLIGIBLE = 30  # A lemma that one token in this many has is a slip of the analyzer.
_OBJECT_PREFERENCE = _VOICE_PREFERENCE = 8
# A pattern paraphrases the verbs if it joins their pairs this much more often than patterns at large do.
_ENRICHMENT, _SIGNIFICANCE, _FEWEST_SHARED = 1.5, 0.02, 2
_SHARE_OF_OWN_RATE = 0.5
_CLEAR_DIRECTION = 0.2


def lemmas_of(text: Text, words: Words, word: str) -> list[str]:
    """The word and, unless it is a verb's base form like "found" in "founded", the lemmas that it has."""
    tokens = find(words, [word]).whole_tokens(words).start
    lemmas = pc.utf8_lower(take_chunked(text.tags.lemmas, text.tags.lemma[tokens]))
    forms = pc.utf8_lower(text.tokens.forms.take(text.tokens.form[tokens]))
    inflects = pc.and_(pc.equal(lemmas, word.lower()), pc.not_equal(forms, lemmas)).to_numpy(
        zero_copy_only=False
    )
    if (inflects & (text.tags.pos[tokens] == Pos.VERB)).sum() * _NEGLIGIBLE > len(tokens):
        return [word]
    counts = Counter(lemmas.to_pylist()).most_common()
    return [word, *(lemma for lemma, count in reversed(counts) if count * _NEGLIGIBLE >= len(tokens))]


def verb_clauses(text: Text, words: Words, clauses: Clauses, verb: str) -> np.ndarray:
    """The clause keys of "sell", "work for", "born in" or "take over". A bare verb gets its usual link."""
    first, *rest = verb.lower().split()
    if len(rest) > 1 and get_language(text.language).light_verbs & set(lemmas_of(text, words, first)):
        first, *rest = rest  # "is based in"
    lemmas = lemmas_of(text, words, first)
    keys = [mix(string_keys(stems(lemmas, text.language)), MUTUAL)]
    if rest:
        link = down(np.sum([preposition_key(word) for word in rest], dtype=np.uint64))
        stem = string_keys(stems(lemmas, text.language))
        active, passive = mix(stem, link if text.parses.covered.any() else TO_OBJECT), passive_key(stem, link)
        # "Used for" and "worked for" look alike, so the corpus says which voice is meant.
        odds = 1 if first.endswith(get_language(text.language).passive_participles) else _VOICE_PREFERENCE
        is_passive = np.isin(clauses.passive, passive).sum() > odds * np.isin(clauses.key, active).sum()
        keys.append(passive if is_passive else active)
    stem = string_keys(stems(["".join(rest) + lemma for lemma in lemmas], text.language))
    links, counts = np.unique(clauses.link[np.isin(clauses.stem, stem)], return_counts=True)
    usual = (
        links[(counts * np.where(links == TO_OBJECT, _OBJECT_PREFERENCE, 1)).argmax()]
        if len(links)
        else TO_OBJECT
    )
    return np.unique(np.concatenate([*keys, mix(stem, usual)]))


def opposite_stems(candidates: Candidates, language: str, verbs: np.ndarray) -> np.ndarray:
    """The stems opposed to these: by the language, or because one gives *to* where the other takes *from*."""
    listed = get_language(language).opposite_verbs
    antonyms = string_keys(stems((word for pair in listed for word in pair), language)).reshape(-1, 2)
    clauses = candidates.clauses
    stem, verb = np.unique(clauses.stem, return_inverse=True)
    direction = np.bincount(verb, clauses.direction) / (np.bincount(verb) + 1)
    own = direction[np.isin(stem, verbs)].sum()
    converse = stem[(direction * np.sign(own) < -_CLEAR_DIRECTION) & (abs(own) > _CLEAR_DIRECTION)]
    return np.setdiff1d(np.append(antonyms[np.isin(antonyms[:, ::-1], verbs)], converse), verbs)


def paraphrases(candidates: Candidates, stated: np.ndarray, opposites: np.ndarray) -> np.ndarray:
    """Patterns that join the pairs of the `stated` candidates too often for chance, the best first.

    Where a few terms are the arguments of every verb, no pattern stands out, and none is returned.
    """
    mentions, pairs = candidates.mentions, candidates.pairs
    counted = candidates.is_original & (mentions.assertion != Assertion.NEGATED)
    statements = np.unique(pairs.statement[stated & counted])
    times = np.bincount(pairs.group[statements], minlength=len(pairs.keys))
    others = counted & ~np.isin(pairs.statement, statements) & ~np.isin(candidates.clauses.stem, opposites)
    uses = np.unique(pair_keys(mentions.pattern[others], pairs.of_candidates[others]))
    if not len(uses) or not len(statements):
        return np.zeros(0, np.intp)
    pattern, shared = uses >> 32, times[uses.astype(np.int32)] > 0
    size = len(mentions.pattern_ids)
    total, hits = np.bincount(pattern, minlength=size), np.bincount(pattern[shared], minlength=size)
    # One sentence with a list in it is one piece of evidence.
    attesting = others & (times[pairs.of_candidates] > 0)
    places = np.unique(pair_keys(mentions.pattern[attesting], mentions.sentence[attesting]))
    hits = np.minimum(hits, np.bincount(places >> 32, minlength=size))
    chance, own_rate = shared.mean(), (times > 1).sum() / (times > 0).sum()
    surprise = bdtrc(hits - 1, total, chance)
    fits = hits / (total + 1) >= max(_ENRICHMENT * chance, _SHARE_OF_OWN_RATE * own_rate)
    fits &= (hits >= _FEWEST_SHARED) & (surprise <= _SIGNIFICANCE) & (mentions.pattern_ids != 0)
    found = np.flatnonzero(fits & candidates.lexicalised)  # "Y by X" also joins what prevents Y.
    return found[np.argsort(surprise[found], kind="stable")]
