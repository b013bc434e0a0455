"""Signs that a term is a good one to propose, whatever the set."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, Text
from termloom_services.expansion.features import Vocabulary
from termloom_services.lookup.ranges import spread
from termloom_services.lookup.terms import TermIndex
from termloom_services.lookup.words import Words, sequence_keys
from termloom_services.terms.proposals import LONGEST, Evidence
from termloom_services.terms.roles import spelled

# What each trait adds to a term's log-odds until judgements say otherwise.
TRAITS = {
    "phrase": 1.0,
    "core": 0.7,
    "linked": 0.5,
    "name": 1.0,
    "entity": 0.5,
    "title": 1.0,
    "named phrase": 0.5,
    "frequent": 0.1,
    "very frequent": -0.5,
    "seen once": -0.7,
    "cohesion": 0.3,
    "name's cohesion": 0.1,
    "length": -1.0,
    "name's length": -0.4,
    "one-word name": -0.9,
    "is name": 0.0,
    "mixed case": 0.0,
    "conjunction": -0.7,
    "fragment": -1.2,
    "listed": 0.5,
}


def containment(words: Words, terms: TermIndex) -> csr_array:
    """For each term, the other terms inside it."""
    start, end = terms.start[terms.offsets[:-1]], terms.end[terms.offsets[:-1]]
    whole, token = spread(start, end)
    first, last = words.places_of(token), words.places_of(token + 1)
    item, pairs = np.arange(len(token)), []
    for extra in range(LONGEST):
        item = item[token[item] + extra < end[whole[item]]]
        part = terms.ids_of_keys(sequence_keys(words.stream, first[item], last[item + extra]))
        pairs.append(np.array([whole[item], part], np.int32)[:, (part >= 0) & (part != whole[item])])
    rows, columns = np.hstack(pairs)
    return csr_array((np.ones(len(rows), bool), (rows, columns)), (len(terms), len(terms)))


def measure_traits(
    text: Text, vocabulary: Vocabulary, terms: TermIndex, parts: csr_array, mates: csr_array
) -> np.ndarray:
    """A column for each of TRAITS."""
    count, evidence = terms.count, terms.evidence
    start, end = terms.start[terms.offsets[:-1]], terms.end[terms.offsets[:-1]]
    owner, token = spread(start, end)
    word = vocabulary.word[text.tokens.form]
    rarest_word = np.full(len(terms), len(word))
    np.minimum.at(rarest_word, owner, np.bincount(word)[word[token]])
    cohesion, length = np.log(np.minimum(count / rarest_word, 1)), np.log(end - start)
    capital = spelled(terms.term, r"\p{Lu}")
    lower = spelled(terms.term, r"(^| )\p{Ll}{5,}| \p{Ll}+$|^\p{Ll}+ ")
    name = capital & ~lower
    whole, part = parts.nonzero()
    fragment = np.zeros(len(terms))
    np.maximum.at(fragment, part, count[whole] / count[part] * terms.completeness[whole])
    traits = {
        "phrase": evidence[:, Evidence.PHRASE] * ~name,
        "core": evidence[:, Evidence.CORE],
        "linked": evidence[:, Evidence.LINKED],
        "name": evidence[:, Evidence.NAME],
        "entity": evidence[:, Evidence.ENTITY],
        "title": evidence[:, Evidence.TITLE],
        "named phrase": evidence[:, Evidence.PHRASE] * name,
        "frequent": np.log(np.minimum(count, 20)),
        "very frequent": np.log(np.maximum(count / 20, 1)),
        "seen once": count == 1,
        "cohesion": cohesion * ~name,
        "name's cohesion": cohesion * name,
        "length": length * ~name,
        "name's length": length * name,
        "one-word name": name & (end - start == 1),
        "is name": name,
        "mixed case": capital & lower,
        "conjunction": np.bincount(owner, text.tags.pos[token] == Pos.CCONJ, len(terms)) > 0,
        "fragment": np.minimum(fragment, 1),
        "listed": np.diff(mates.indptr) > 0,
    }
    return np.stack([traits[trait] for trait in TRAITS], axis=1, dtype=np.float32)
