"""What may enter a glossary: the terms of the index, and the adjectives and verbs that it lacks."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Entity, Text
from termloom_services.arrays.groups import best_among, grouped
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import after, before, count_within
from termloom_services.arrays.ranges import offsets_of, spread, thinned
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.proposals import Evidence
from termloom_services.corpus.terms.roles import Roles
from termloom_services.corpus.terms.spellings import distinct_spellings, spellings
from termloom_services.corpus.words import Words

MOST_CANDIDATES = 30_000
_MOST_OCCURRENCES = 300
PASSAGE = 500


@dataclass(frozen=True)
class TermCandidates:
    """Possible terms, as they are used in the chosen sentences."""

    term: pa.Array
    forms: pa.Array
    ids: np.ndarray  # In the term index, or -1.
    keys: np.ndarray  # See Words.keys.
    evidence: np.ndarray  # As in the term index.
    count: np.ndarray
    passages: np.ndarray  # How many stretches of PASSAGE tokens hold it.
    is_phrase: np.ndarray  # bool: it has several content words.
    sample: Matches  # Some of each one's occurrences, by candidate.
    owner: np.ndarray  # For each token of each candidate's first occurrence, the candidate,
    token: np.ndarray  # and the token.

    def __len__(self) -> int:
        return len(self.ids)

    def share(self, marked: np.ndarray) -> np.ndarray:
        """Of each one's occurrences, those in a mask of the sample."""
        return np.bincount(self.sample.phrase, marked, len(self)) / self.count.clip(max=_MOST_OCCURRENCES)

    def tokens_in(self, mask: np.ndarray) -> np.ndarray:
        """How many of each one's tokens are in the mask."""
        return np.bincount(self.owner, mask[self.token], len(self))


def find_candidates(
    text: Text, words: Words, terms: TermIndex, roles: Roles, chosen: np.ndarray
) -> TermCandidates:
    """`chosen` is a mask of the tokens. A large corpus gives its commonest."""
    others, other_keys = _other_words(words, terms, roles, text.tokens.form, chosen)
    indexed = Matches(terms.owner(), terms.start, terms.end)
    indexed = indexed.take(chosen[terms.start] & _sound(terms, roles)[indexed.phrase])
    found = Matches.joined([indexed, Matches(others.phrase + len(terms), others.start, others.end)])
    count = np.bincount(found.phrase, minlength=len(terms) + len(other_keys))
    completeness = np.append(terms.completeness, np.zeros(len(other_keys)))
    kept = best_among(count * (1 + completeness), count > 0, MOST_CANDIDATES)
    found, count = found.take(np.isin(found.phrase, kept, kind="table")), count[kept]
    sample = found.take(thinned(count, _MOST_OCCURRENCES))
    sample = Matches(np.searchsorted(kept, sample.phrase).astype(np.int32), sample.start, sample.end)

    ids, new = kept[kept < len(terms)], kept[kept >= len(terms)] - len(terms)
    unspelt = sample.take(sample.phrase >= len(ids))
    unspelt = Matches(unspelt.phrase - len(ids), unspelt.start, unspelt.end)
    term, forms = spellings(text.tokens, words, *distinct_spellings(text.tokens, unspelt), other_keys[new])
    first = found.take(offsets_of(count)[:-1])
    return TermCandidates(
        pa.concat_arrays([terms.term.take(ids), term]),
        pa.concat_arrays([terms.forms.take(ids), forms]),
        np.append(ids, np.full(len(new), -1)).astype(np.int32),
        np.append(terms.key[ids], other_keys[new]),
        np.vstack([terms.evidence[ids], np.zeros((len(new), len(Evidence)), np.float32)]),
        count,
        _passages(found, count),
        count_within(roles.word & ~roles.function, first.start, first.end) > 1,
        sample,
        *spread(first.start, first.end),
    )


def _passages(found: Matches, count: np.ndarray) -> np.ndarray:
    """Each candidate's occurrences are together, in the order of the text."""
    passage = found.start // PASSAGE
    enters, firsts = passage != before(passage), offsets_of(count)[:-1]
    enters[firsts] = True
    return np.add.reduceat(enters, firsts, dtype=np.int32)


def _sound(terms: TermIndex, roles: Roles) -> np.ndarray:
    """No date or quantity, nor a quotation such as "in the"."""
    first, last = terms.start[terms.offsets[:-1]], terms.end[terms.offsets[:-1]] - 1
    dangling = roles.function[last] | (roles.function[first] & ~roles.capital[last])
    return ~dangling & ~np.isin(terms.kind, (Entity.DATE, Entity.QUANTITY))


def _other_words(
    words: Words, terms: TermIndex, roles: Roles, form: np.ndarray, chosen: np.ndarray
) -> tuple[Matches, np.ndarray]:
    """The occurrences of the content words that are no term of the index, by word; and their keys."""
    cut = words.continues | after(words.continues)
    token = np.flatnonzero(chosen & roles.word & ~roles.function & ~roles.stop & ~cut).astype(np.int32)
    word = words.vocabulary.word[form[token]]
    place = np.full(len(words.vocabulary.word), -1)
    place[word] = token
    used = np.flatnonzero(place >= 0)
    keys = sequence_keys(words.stream, words.places_of(place[used]), words.places_of(place[used] + 1))
    new = (terms.ids_of_keys(keys) < 0) & (keys > 0)
    keys, distinct = np.unique(keys[new], return_inverse=True)
    number = np.full(len(place), -1, np.int32)
    number[used[new]] = distinct
    token, phrase = token[number[word] >= 0], number[word][number[word] >= 0]
    order = grouped(phrase)
    return Matches(phrase[order], token[order], token[order] + 1), keys
