"""How the corpus spells each term."""

import unicodedata
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Tokens
from termloom_services.arrays.groups import numbered, pair_keys, ranks
from termloom_services.arrays.keys import mixed, sequence_keys
from termloom_services.arrays.masks import after
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import encode, fold_all, regex_mask, strings
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.roles import Roles
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language

_MOST_FORMS = 20
_OCCURRENCES_AT_ONCE, _SPELLINGS_AT_ONCE = 500_000, 50_000


def spellings(
    tokens: Tokens, words: Words, roles: Roles, found: Matches, keys: np.ndarray
) -> tuple[pa.Array, pa.Array]:
    """Each term's commonest spelling, and a list of its others. `keys` are the terms'."""
    marks = regex_mask(tokens.forms, "^《$"), regex_mask(tokens.forms, "^》$")
    spaced = tokens.form * 2 + (after(roles.glued) & ~after(roles.opens))
    firsts = np.unique(np.searchsorted(found.phrase, found.phrase[::_OCCURRENCES_AT_ONCE]))
    batches = (found.take(slice(*bounds)) for bounds in pairwise([*firsts, len(found)]))
    parts = [_distinct(tokens, roles, spaced, _with_marks(tokens, *marks, batch)) for batch in batches]
    samples = Matches.joined([some for some, _ in parts])
    written, spelling = encode(_written(tokens, words, samples, marks[0]))
    # Other tokens may come to the same spelling, as "warfarin" with a footnote's number does.
    pairs, pair = numbered(pair_keys(samples.phrase, spelling))
    votes = np.bincount(pair, np.concatenate([np.zeros(0), *(some for _, some in parts)]), len(pairs))
    term, written = pairs >> 32, written.take(pairs.astype(np.int32))
    # A heading's PAIN would be read as an acronym, so it cannot stand for "pain".
    upper = np.flatnonzero(regex_mask(written, r"\p{Lu}{2}"))
    readings = words.read(written.take(upper).to_pylist(), as_list=False)
    votes[np.delete(upper, readings.phrase[readings.keys() == keys[term[upper[readings.phrase]]]])] = 0
    order = np.lexsort((-votes, term))
    term, written = term[order], written.take(order)
    rank = ranks(term)
    listed = (rank > 0) & (rank <= _MOST_FORMS)
    others = offsets_of(np.bincount(term[listed], minlength=len(keys)))
    best, misread = written.filter(rank == 0), votes[order][rank == 0] == 0
    lowered = fold_all(best.filter(misread), dotless_i=get_language(words.language).dotless_i)
    return pc.replace_with_mask(best, misread, lowered), pa.LargeListArray.from_arrays(
        others, written.filter(listed)
    )


def _with_marks(tokens: Tokens, opening: np.ndarray, closing: np.ndarray, found: Matches) -> Matches:
    """Chinese title marks are part of a spelling."""
    titled = (found.start > 0) & opening[tokens.form[found.start - 1]]
    titled &= (found.end < len(tokens.form)) & closing[tokens.form.take(found.end, mode="clip")]
    return Matches(found.phrase, found.start - titled, found.end + titled)


def _distinct(tokens: Tokens, roles: Roles, spaced: np.ndarray, found: Matches) -> tuple[Matches, np.ndarray]:
    """One occurrence for each sequence of tokens that a term is, and how common that is."""
    keys = mixed(sequence_keys(spaced, found.start, found.end - 1), tokens.form[found.end - 1])
    keys = mixed(keys, found.phrase)
    distinct, spelling = numbered(keys)
    sample = np.zeros(len(distinct), np.int64)
    sample[spelling[::-1]] = np.arange(len(spelling))[::-1]
    # A capital at the start of a sentence says little.
    return found.take(sample), np.bincount(spelling, np.where(roles.opens[found.start], 0.3, 1))


def _written(tokens: Tokens, words: Words, spans: Matches, title_mark: np.ndarray) -> pa.Array:
    """As the text has them: "cancer du foie", though its tokens are "de" and "le"."""
    first, last = words.places_of(spans.start), words.places_of(spans.end) - 1
    titled = title_mark[tokens.form[spans.start]]
    sentence = tokens.sentence_of(spans.start)
    origin = tokens.start[tokens.sentence_starts[sentence]]
    start = np.where(titled, tokens.start[spans.start], words.start[first]) - origin
    end = np.where(titled, tokens.end[spans.end - 1], words.start[last] + words.length[last]) - origin
    parts = []
    for some in np.array_split(np.arange(len(spans)), 1 + len(spans) // _SPELLINGS_AT_ONCE):
        columns = (
            tokens.sentences.take(sentence[some]).to_pylist(),
            start[some].tolist(),
            end[some].tolist(),
        )
        parts.append(strings([text[left:right] for text, left, right in zip(*columns, strict=True)]))
    written = pc.replace_substring_regex(pa.concat_arrays(parts), r"[\x{ad}\x{200b}\x{2060}\x{feff}]", "")
    written = pc.replace_substring_regex(written, r"[\s\pZ]+", " ")
    return strings([unicodedata.normalize("NFC", one) for one in written.to_pylist()])
