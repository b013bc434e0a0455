"""How the corpus spells each term."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Tokens
from termloom_services.arrays.groups import numbered, pair_keys, ranks
from termloom_services.arrays.keys import mixed, sequence_keys
from termloom_services.arrays.lazy import between
from termloom_services.arrays.masks import after
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import encode, fold_all, regex_mask, strings, take_chunked
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language

_MOST_FORMS = 20
_SPELLINGS_AT_ONCE = 50_000


def distinct_spellings(tokens: Tokens, found: Matches) -> tuple[Matches, np.ndarray]:
    """One occurrence for each sequence of tokens that a term is, and how common that is."""
    # A capital at the start of a sentence says little.
    opens = tokens.sentence_starts[tokens.sentence_of(found.start)] == found.start
    return _distinct(tokens, found, np.where(opens, 0.3, 1))


def spellings(
    tokens: Tokens, words: Words, found: Matches, votes: np.ndarray, keys: np.ndarray
) -> tuple[pa.Array, pa.Array]:
    """Each term's commonest spelling, and a list of its others. `keys` are the terms'.

    The occurrences and their votes come from `distinct_spellings`, of any number of texts.
    """
    samples, votes = _distinct(tokens, found, votes)
    written, spelling = encode(_written(tokens, words, samples))
    # Other tokens may come to the same spelling, as "warfarin" with a footnote's number does.
    pairs, pair = numbered(pair_keys(samples.phrase, spelling))
    votes = np.bincount(pair, votes, len(pairs))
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


def _titled(tokens: Tokens, found: Matches) -> np.ndarray:
    """Chinese title marks are part of a spelling."""
    opening, closing = (pc.index(tokens.forms, mark).as_py() for mark in "《》")
    if min(opening, closing) < 0:
        return np.zeros(len(found), bool)
    titled = (found.start > 0) & (tokens.form[found.start - 1] == opening)
    return titled & (found.end < len(tokens.form)) & (tokens.form.take(found.end, mode="clip") == closing)


def _distinct(tokens: Tokens, found: Matches, votes: np.ndarray) -> tuple[Matches, np.ndarray]:
    offsets = offsets_of(found.end - found.start)
    form, start, end = (
        between(one, found.start, found.end) for one in (tokens.form, tokens.start, tokens.end)
    )
    glued = after(start) == end
    glued[offsets[1:] - 1] = _titled(tokens, found)
    keys = mixed(sequence_keys(form * 2 + glued, offsets[:-1], offsets[1:]), found.phrase)
    distinct, spelling = numbered(keys)
    sample = np.zeros(len(distinct), np.int64)
    sample[spelling[::-1]] = np.arange(len(spelling))[::-1]
    return found.take(sample), np.bincount(spelling, votes, len(sample)).astype(np.float32)


def _written(tokens: Tokens, words: Words, spans: Matches) -> pa.Array:
    """As the text has them: "cancer du foie", though its tokens are "de" and "le"."""
    first, last, titled = words.places_of(spans.start), words.places_of(spans.end) - 1, _titled(tokens, spans)
    sentence = tokens.sentence_of(spans.start)
    origin = tokens.start[tokens.sentence_starts[sentence]]
    start = np.where(titled, tokens.start[spans.start - titled], words.start[first]) - origin
    end = (
        np.where(titled, tokens.end[spans.end - 1 + titled], words.start[last] + words.length[last]) - origin
    )
    parts = []
    for some in np.array_split(np.arange(len(spans)), 1 + len(spans) // _SPELLINGS_AT_ONCE):
        columns = (
            take_chunked(tokens.sentences, sentence[some]).to_pylist(),
            start[some].tolist(),
            end[some].tolist(),
        )
        parts.append(strings([text[left:right] for text, left, right in zip(*columns, strict=True)]))
    written = pc.replace_substring_regex(pa.concat_arrays(parts), r"[\x{ad}\x{200b}\x{2060}\x{feff}]", "")
    written = pc.replace_substring_regex(written, r"[\s\pZ]+", " ")
    return strings([unicodedata.normalize("NFC", one) for one in written.to_pylist()])
