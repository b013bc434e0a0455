"""When two spellings are the same text. The matcher and the judgement log both decide by this."""

import re
import unicodedata

LONGEST_ACRONYM = 5  # Letters. A longer word in capitals is an ordinary word, as in a heading.

_APOSTROPHES = "’‘ʼ´`′＇"
_HYPHENS = "‐‑‒–−﹣－"
# Soft hyphens, zero-width characters and the marks that steer right-to-left text.
INVISIBLE = "\xad\u061c\ufeff" + "".join(
    map(chr, [*range(0x200B, 0x2010), *range(0x202A, 0x202F), 0x2060, *range(0x2066, 0x206A)])
)
_PLAIN = str.maketrans(_APOSTROPHES + _HYPHENS, "'" * len(_APOSTROPHES) + "-" * len(_HYPHENS), INVISIBLE)
_LETTERS = re.compile(r"([^\W\d_]+)")


def normalize(text: str) -> str:
    """The text in one Unicode form, with plain apostrophes and hyphens and no invisible characters."""
    if text.isascii():
        return text.replace("`", "'")
    # NFKC would make a space and an accent of ´.
    return unicodedata.normalize("NFKC", text.replace("´", "'")).translate(_PLAIN)


def fold(text: str, *, dotless_i: bool = False) -> str:
    """The normalized text, without case and with single spaces. With `dotless_i`, I is the capital of ı."""
    if dotless_i:
        text = unicodedata.normalize("NFC", text).replace("I", "ı")
    return " ".join(normalize(text).replace("İ", "i").casefold().split())


def is_acronym(word: str) -> bool:
    """Whether a run of letters is spelt like an acronym or its plural: AIDS, LEDs."""
    capitals = word.removesuffix("s")
    return 2 <= len(capitals) <= LONGEST_ACRONYM and capitals.isupper()


def term_key(term: str) -> str:
    """What a term is stored under: its folded text, in which acronyms keep their capitals.

    A phrase that is all in capitals and has a long word, such as HEARING AIDS, has no acronyms.
    """
    folded = fold(term)
    if term[1:].islower():
        return folded
    pieces = _LETTERS.split(" ".join(normalize(term).split()))
    if term.isupper() and any(len(word) > LONGEST_ACRONYM for word in pieces[1::2]):
        return folded
    pieces[1::2] = [word if is_acronym(word) else fold(word) for word in pieces[1::2]]
    return "".join(pieces)
