"""A corpus under CRAFT's token rules: words of letters or of digits, in lower case, without stop words."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text, Tokens
from termloom_services.arrays.strings import encode, regex_mask, strings
from termloom_services.languages.language import get_language
from termloom_services.languages.scripts import UNSPACED

_WORD_PIECE = r"^(?:-|-?[\pL\pM\pN'’]+(?:-[\pL\pM\pN'’]+)*-?)$"
_ENCLOSING = r"^[\p{Ps}\p{Pi}\p{Pf}\"'*_¿¡]+|[\p{Pe}\p{Pi}\p{Pf}\"'*_.,:;?!…-]+$"
# Vowel signs and joiners belong to the letters.
_KEPT = r"^(?:\pL[\pL\pM\x{200c}\x{200d}]*(?:['’-]\pL[\pL\pM\x{200c}\x{200d}]*)*|\p{Nd}+)$"


@dataclass(frozen=True)
class CleanedTokens:
    """The words that are left of a text after cleaning, in order."""

    words: pa.Array  # Distinct.
    word: np.ndarray  # int32 a kept word: index into `words`.
    token: np.ndarray  # int64 a kept word: its first token.
    context_starts: np.ndarray  # int64: the first word of each block that has any, then the number of words.


def cleaned_tokens(text: Text, stop_words: Iterable[str] = ()) -> CleanedTokens:
    tokens = text.tokens
    first, spelling, spellings = _words_between_spaces(tokens)
    if get_language(text.language).dotless_i:
        spellings = pc.replace_substring(spellings, "I", "ı")
    cleaned = pc.utf8_lower(pc.replace_substring_regex(spellings, _ENCLOSING, ""))
    stopped = strings([unicodedata.normalize("NFC", word) for word in stop_words])
    wanted = pc.and_not(pc.match_substring_regex(cleaned, _KEPT), pc.is_in(cleaned, pc.utf8_lower(stopped)))
    encoded = pc.if_else(wanted, cleaned, None).dictionary_encode()
    word = pc.fill_null(encoded.indices, -1).to_numpy()[spelling]
    token = first[word >= 0]
    block_starts = tokens.sentence_starts[np.append(tokens.opens_block, True)]
    context_starts = np.unique(np.append(np.searchsorted(token, block_starts), 0))
    return CleanedTokens(encoded.dictionary, word[word >= 0], token, context_starts)


def _words_between_spaces(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Undoes the tokenizer's splits in "don't", "well-known" and "5mg".

    Gives each word's first token, its index into the spellings, and the spellings.
    """
    forms = tokens.forms.cast(pa.large_string())
    piece = (regex_mask(forms, _WORD_PIECE) & ~regex_mask(forms, f"[{UNSPACED}]"))[tokens.form]
    continues = np.zeros(len(piece) + 1, bool)
    continues[1:-1] = piece[1:] & piece[:-1] & (tokens.start[1:] == tokens.end[:-1])
    continues[tokens.sentence_starts] = False
    first = np.flatnonzero(~continues[:-1])
    pieces = np.flatnonzero(continues[1:] | continues[:-1])
    bounds = np.append(np.flatnonzero(~continues[pieces]), len(pieces))
    lists = pa.LargeListArray.from_arrays(bounds, forms.take(tokens.form[pieces]))
    joined, number = encode(pc.binary_join(lists, pa.scalar("", pa.large_string())))
    spelling = tokens.form[first]
    spelling[continues[first + 1]] = len(forms) + number
    return first, spelling, pa.concat_arrays([forms, joined])
