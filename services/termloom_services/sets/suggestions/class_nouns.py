"""The nouns that may name a class, and what speaks for each as the class of a term."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, Text, has_pos
from termloom_services.arrays.groups import join, positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.strings import fold_all
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language
from termloom_services.sets.suggestions.pool import Pool, lengths_of
from termloom_services.vectors.sparse import count_pairs

_LONGEST, _NEAR = 3, 15  # Tokens.
_FURTHER = 0.3  # What a noun counts for that is not right before a term.
_RARE = 10
_WHOLE_USES = 3  # A phrase needs so many: "effective antineoplastic drugs" is no name of a class.


@dataclass(frozen=True)
class ClassNouns:
    """The matrices have the pool's rows, and a *column* for each noun. Their values go from 0 to 1."""

    ids: np.ndarray  # In the term index, ascending.
    stated: csr_array  # The chance that the text calls the term one, as in "drugs such as aspirin".
    headed: csr_array  # It is the term's head.
    hinted: csr_array  # It stands right before the term ("type integer"), or shortly before in the plural.
    plurals: Matches  # Where the nouns stand in the plural.


def find_class_nouns(text: Text, words: Words, terms: TermIndex, stated: csr_array, pool: Pool) -> ClassNouns:
    """A class noun is countable: the text has it in both numbers, unless it or inflection is rare."""
    head_first, uses = get_language(text.language).head_comes_first, pool.uses
    found, length = Matches(terms.owner(), terms.start, terms.end), terms.end - terms.start
    head = found.start if head_first else found.end - 1
    nominal = has_pos(text.tags.pos[head], Pos.NOUN, Pos.UNKNOWN) & (length <= _LONGEST)
    plural = nominal & _inflected(text, words)[text.tokens.form[head]]
    is_noun = np.bincount(found.phrase[plural], minlength=len(terms)) > 0
    is_noun &= (np.bincount(found.phrase[nominal & ~plural], minlength=len(terms)) > 0) | (
        terms.count < _RARE
    )
    excused = (terms.count < _RARE) | (np.count_nonzero(plural) < len(plural) / 100)
    is_noun[stated.indices] |= excused[stated.indices]
    whole_uses = np.bincount(found.phrase[terms.whole], minlength=len(terms))
    is_noun &= (lengths_of(terms) == 1) | (whole_uses >= _WHOLE_USES)
    ids = np.flatnonzero(is_noun)
    nouns, plurals = (found.take(mask & is_noun[found.phrase]) for mask in (nominal, plural))

    def counts(use: np.ndarray, noun: np.ndarray) -> csr_array:
        return count_pairs(uses.phrase[use], np.searchsorted(ids, noun), (len(pool), len(ids)))

    use, noun = join(uses.start, nouns.start) if head_first else join(uses.end, nouns.end)
    shorter = (nouns.end - nouns.start)[noun] < (uses.end - uses.start)[use]
    headed = counts(use[shorter], nouns.phrase[noun[shorter]]).sign()
    use, noun = join(uses.start, nouns.end)
    hinted = counts(use, nouns.phrase[noun])
    use, noun = join(uses.sentence, text.tokens.sentence_of(plurals.start))
    gap = uses.start[use] - plurals.end[noun]
    near = (gap > 0) & (gap < _NEAR)
    hinted += _FURTHER * counts(use[near], plurals.phrase[noun[near]])
    hinted.data /= hinted.data + 1
    return ClassNouns(ids, stated[pool.ids][:, ids], headed, hinted, plurals)


def plural_spelling(text: Text, terms: TermIndex, nouns: ClassNouns, noun: int) -> str:
    """The term's commonest spelling in the plural, or else its commonest."""
    language, found = get_language(text.language), nouns.plurals.take(nouns.plurals.phrase == noun)
    heads, at = (found.start, 0) if language.head_comes_first else (found.end - 1, -1)
    plurals = {one.lower() for one in text.tokens.forms.take(np.unique(text.tokens.form[heads])).to_pylist()}
    entry = terms.entry(noun)
    spellings = [one for one in (entry["term"], *entry["forms"]) if one.lower().split()[at] in plurals]
    # "Städten" is "Städte" in another case.
    direct = [one for one in spellings if one[:-1] not in spellings]
    return min(direct, key=lambda one: not one.split()[at].islower(), default=entry["term"])


def _inflected(text: Text, words: Words) -> np.ndarray:
    """Whether each of the tokens' forms is not its word's base form."""
    spelling = positions_in(words.spellings, string_keys(fold_all(text.tokens.forms).to_pylist()))
    return (spelling >= 0) & (words.base[spelling] != spelling)
