"""The lexicon's single words: base forms, each with a part of speech."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Dep, Pos, Text, has_pos
from termloom_services.arrays.groups import commonest, pair_keys, positions_in
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import encode, fold_all, regex_mask, strings
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.roles import Roles
from termloom_services.corpus.vocabulary import Lemmas
from termloom_services.languages.language import Language
from termloom_services.sets.profiles.traits import everyday

_LEAST_SHARE = 0.05  # A rarer part of speech or form of a word is likelier a tagging error.
_LEAST_USES = 5
_OWN_FORM, _NOUN_SHARE = 0.75, 0.25
_EVERYDAY = 1  # Ten times in a million words of general text.


@dataclass(frozen=True)
class SomeWords:
    """Some of the lexicon's words, with their occurrences."""

    term: pa.Array
    forms: pa.Array
    pos: np.ndarray
    found: Matches


def single_words(text: Text, roles: Roles, language: Language, lemmas: Lemmas) -> SomeWords:
    tokens, tags = text.tokens, text.tags
    open_class = has_pos(tags.pos, Pos.NOUN, Pos.PROPN, Pos.VERB, Pos.ADJ, Pos.ADV, Pos.UNKNOWN)
    spelled_out = regex_mask(tokens.forms, r"^[\pL\pN](?:[\pL\pM\pN'’.&+-]*[\pL\pM\pN+])?$")[tokens.form]
    # Neither half of "5-HT" or "co-operate" is the word that it looks like.
    prefix = (
        after(roles.hyphen & roles.glued) & regex_mask(tokens.forms, r"^(\p{Ll}{1,3}|\pN+)$")[tokens.form]
    )
    prefix |= before(prefix, 2) & roles.glued
    token = np.flatnonzero(open_class & spelled_out & roles.word & roles.counted & ~roles.function & ~prefix)
    form = tokens.form[token]
    pos = _settled_pos(text, roles, language, token, lemmas.of_token[token])
    bases, base, particle = _with_particles(text, language, token, lemmas)
    is_base = lemmas.of_form[form] == base
    is_code = regex_mask(tokens.forms, r".\p{Lu}|\pN")[form]
    general = everyday(text.language, fold_all(bases))
    is_everyday = (general >= _EVERYDAY)[base] & ~is_code
    pos = _without_slips(base, pos, lemmas.of_form[form], is_base & ~particle, is_everyday, is_code)

    keys, word, count = np.unique(base.astype(np.int64) << 5 | pos, return_inverse=True, return_counts=True)
    word_base, word_pos = keys >> 5, keys & 31
    of_base = np.bincount(word_base, count)[word_base]
    kept = (count >= _LEAST_SHARE * of_base) | (count >= 50)

    # The headword is spelled as in the middle of a sentence, if the base form ever stands there.
    term = bases.take(word_base)
    inside = is_base & ~roles.opens[token]
    usual = commonest(word[inside], form[inside], len(keys), default=-1)
    cased = commonest(word[~particle], tags.lemma[token[~particle]], len(keys), default=-1)
    as_lemma = tags.lemmas.cast(pa.large_string()).take(pa.array(cased, mask=cased < 0))
    term = pc.if_else(pc.equal(pc.utf8_lower(as_lemma), term).fill_null(False), as_lemma, term)
    forms = tokens.forms.cast(pa.large_string())
    # A base form that never occurs is often the lemmatizer's invention: "instal".
    unseen = ((word_pos == Pos.NOUN) | (general[word_base] == 0)) & (np.bincount(word, is_base) == 0)
    unseen &= np.bincount(word, particle) == 0
    usual[unseen] = commonest(word[unseen[word]], form[unseen[word]], len(keys))[unseen]
    term = pc.coalesce(forms.take(pa.array(usual, mask=usual < 0)), term)
    spelt = encode(term)[1]  # The verb "diabetes" is then the noun.
    word_pos[unseen & np.isin(spelt, spelt[word_pos == Pos.NOUN])] = Pos.NOUN

    # A capitalised common word, as in a title, is no name of its own.
    common = np.bincount(word_base, count * (word_pos != Pos.PROPN))[word_base]
    folded = lemmas.of_form[form]  # A tagger gives "Rows" no singular, so it is also compared with "rows".
    common = np.maximum(common, np.bincount(word, np.bincount(folded, pos != Pos.PROPN)[folded]) / count)
    kept &= (word_pos != Pos.PROPN) | (count > common) | regex_mask(term, r"^\P{Ll}{2,}$")

    inflected = ~is_base & ~particle & (form != usual[word])
    pairs, seen = np.unique(word[inflected] << 32 | form[inflected], return_counts=True)
    pairs = pairs[np.lexsort((-seen, pairs >> 32))]
    spelling = lemmas.of_form[pairs.astype(np.int32)]
    pairs = pairs[np.sort(np.unique(pairs >> 32 << 32 | spelling, return_index=True)[1])]
    bounds = offsets_of(np.bincount(pairs >> 32, minlength=len(keys)))
    others = pa.LargeListArray.from_arrays(bounds, forms.take(pairs.astype(np.int32)))
    return SomeWords(term, others, word_pos, Matches(word, token, token + 1).take(kept[word]))


def _settled_pos(
    text: Text, roles: Roles, language: Language, token: np.ndarray, lemma: np.ndarray
) -> np.ndarray:
    """Taggers waver between noun and name, so the spelling's majority decides."""
    pos, cased = text.tags.pos[token].copy(), text.tags.lemma[token]
    uncased = regex_mask(text.tokens.forms, r"^[^\p{Lu}\p{Ll}]+$")[text.tokens.form[token]]
    nominal = has_pos(pos, Pos.NOUN, Pos.PROPN)
    name = (pos == Pos.PROPN) & (roles.capital[token] | uncased)
    is_name = 2 * np.bincount(cased, name) > np.bincount(cased, nominal)
    pos[nominal] = np.where(is_name[cased], Pos.PROPN, Pos.NOUN)[nominal]
    if language.adjectives_are_adverbs:
        adjectival = 10 * np.bincount(lemma, pos == Pos.ADJ) >= np.bincount(lemma, pos == Pos.ADV)
        pos[(pos == Pos.ADV) & adjectival[lemma]] = Pos.ADJ
    return pos


def _without_slips(
    base: np.ndarray,
    pos: np.ndarray,
    spelling: np.ndarray,
    is_base: np.ndarray,
    is_everyday: np.ndarray,
    is_code: np.ndarray,
) -> np.ndarray:
    """A tagger guesses at the words that it has not learnt, so a second part of speech needs evidence.

    A verb shows it by forms of its own, and an everyday word by being used so again and again.
    """
    size, verb = base.max(initial=0) + 1, pos == Pos.VERB

    def of_word(which: np.ndarray) -> np.ndarray:
        return np.bincount(base, which, size)[base]

    mostly_verb = np.bincount(spelling, verb) >= _OWN_FORM * np.bincount(spelling)
    conjugated = of_word(verb & ~is_base & mostly_verb[spelling]) >= _LEAST_SHARE * of_word(verb)
    name = (pos == Pos.PROPN) & ~is_code
    open_to_doubt = ~(verb & conjugated) & ~name
    total, nominal = of_word(open_to_doubt), open_to_doubt & has_pos(pos, Pos.NOUN, Pos.PROPN)
    usual = commonest(base[open_to_doubt], pos[open_to_doubt], size)[base]
    # What a tagger does not know is a noun more often than it says.
    is_noun = (of_word(nominal) >= _NOUN_SHARE * total) & (~is_everyday | (usual == Pos.VERB))
    usual = np.where(is_noun, commonest(base[nominal], pos[nominal], size)[base], usual)
    _, reading, count = np.unique(pair_keys(base, pos), return_inverse=True, return_counts=True)
    attested = is_everyday & ~verb & (count[reading] >= np.maximum(_LEAST_USES, 2 * _LEAST_SHARE * total))
    return np.where(open_to_doubt & ~attested, usual, pos).astype(np.uint8)


def _with_particles(
    text: Text, language: Language, token: np.ndarray, lemmas: Lemmas
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Joins verbs and their particles: "give up", "herstellen". Also tells which tokens were joined."""
    particle = np.flatnonzero(text.parses.dep == Dep.PRT)
    verb = positions_in(token, particle + text.parses.head[particle])
    attached = (verb >= 0) & (text.tags.pos[particle + text.parses.head[particle]] == Pos.VERB)
    verb, base = verb[attached], lemmas.of_token[token]
    pieces = [lemmas.spellings.take(some) for some in (base[verb], lemmas.of_token[particle[attached]])]
    if language.particle_comes_first:
        pieces.reverse()
    joined = pc.binary_join_element_wise(*pieces, strings(["" if language.particle_comes_first else " "])[0])
    bases, number = encode(pa.concat_arrays([lemmas.spellings, joined]))
    has_particle = np.zeros(len(base), bool)
    base[verb], has_particle[verb] = number[len(lemmas.spellings) :], True
    return bases, base, has_particle
