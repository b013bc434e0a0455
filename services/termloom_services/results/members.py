"""Finds a set's members in a text. A member is {term, aliases, code, ...}."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from termloom_services.annotation import Text
from termloom_services.arrays.keys import sequence_keys
from termloom_services.corpus.examples import describe
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.languages.scripts import UNSPACED
from termloom_shared.plain import Json

_BATCH = 5_000
_GLUED = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"


@dataclass(frozen=True)
class MemberMentions:
    tokens: Matches  # `phrase` is the member's number.
    start: np.ndarray  # Characters in the document: "US" may be only a part of the token "US-Armee".
    end: np.ndarray

    def __len__(self) -> int:
        return len(self.tokens)

    def take(self, which: np.ndarray | slice) -> "MemberMentions":
        return MemberMentions(self.tokens.take(which), self.start[which], self.end[which])

    def longest(self, text: Text) -> "MemberMentions":
        """The leftmost-longest mentions, which do not overlap, in the text's order."""
        document = text.tokens.document_of(text.tokens.sentence_of(self.tokens.start)).astype(np.int64) << 32
        _, places = np.unique(
            np.concatenate([document | self.start, document | self.end]), return_inverse=True
        )
        return self.take(Matches(np.arange(len(self)), *places.reshape(2, -1)).longest().phrase)


def unmatched(text: Text, words: Words, terms: TermIndex, phrases: Sequence[str]) -> list[str]:
    """The phrases that the text lacks."""
    outside = [phrases[number] for number in np.flatnonzero(terms.ids(words, phrases) < 0).tolist()]
    present = set(find(text, words, outside, inside_tokens=True).phrase.tolist())
    return [phrase for number, phrase in enumerate(outside) if number not in present]


def find_members(text: Text, words: Words, members: Sequence[Json]) -> MemberMentions:
    """Every mention of the members and their aliases, nested ones too."""
    phrases = [phrase for member in members for phrase in (member["term"], *member["aliases"])]
    owner = np.repeat(np.arange(len(members)), [1 + len(member["aliases"]) for member in members])
    whole = find(text, words, phrases)
    inner, inner_start, inner_end = _inside_tokens(text, words, phrases, whole)
    found = Matches.joined([whole, inner])
    return MemberMentions(
        Matches(owner[found.phrase], found.start, found.end),
        np.concatenate([text.tokens.start[whole.start], inner_start]),
        np.concatenate([text.tokens.end[whole.end - 1], inner_end]),
    )


def describe_mentions(text: Text, mentions: MemberMentions, members: Sequence[Json]) -> Iterator[Json]:
    for first in range(0, len(mentions), _BATCH):
        batch = mentions.take(slice(first, first + _BATCH))
        places = describe(text, batch.tokens.start, batch.tokens.end)
        columns = (batch.tokens.phrase.tolist(), batch.start.tolist(), batch.end.tolist())
        for place, number, start, end in zip(places, *columns, strict=True):
            spelling = place["sentence"][start - place["sentence_start"] : end - place["sentence_start"]]
            member = {"member": members[number]["term"], "code": members[number]["code"]}
            yield member | place | {"start": start, "end": end, "text": spelling}


def with_usage(text: Text, words: Words, members: Sequence[Json]) -> list[Json]:
    """The members with `count` and `forms`, their other spellings in the text, commonest first."""
    mentions = find_members(text, words, members)
    member = mentions.tokens.phrase
    # Aliases that are variants of each other find the same place.
    _, distinct = np.unique(np.c_[member, mentions.tokens.start, mentions.start], axis=0, return_index=True)
    counts = np.bincount(member[distinct], minlength=len(members)).tolist()
    spelling = sequence_keys(text.tokens.form, mentions.tokens.start, mentions.tokens.end).view(np.int64)
    alike = np.c_[member, spelling, mentions.end - mentions.start]
    _, samples, uses = np.unique(alike, axis=0, return_index=True, return_counts=True)
    shown = mentions.take(samples[np.argsort(-uses, kind="stable")])
    forms: list[dict[str, None]] = [{} for _ in members]
    for number, mention in zip(shown.tokens.phrase, describe_mentions(text, shown, members), strict=True):
        forms[number][" ".join(mention["text"].split())] = None
    return [
        one | {"forms": [form for form in seen if form not in (one["term"], *one["aliases"])], "count": count}
        for one, seen, count in zip(members, forms, counts, strict=True)
    ]


def _inside_tokens(
    text: Text, words: Words, phrases: Sequence[str], whole: Matches
) -> tuple[Matches, np.ndarray, np.ndarray]:
    """Matches within a token that a hyphen or a script without spaces sets off: not the "CO" of "CO2"."""
    every = find(text, words, phrases, inside_tokens=True)
    keys, known = (found.phrase.astype(np.int64) << 32 | found.start for found in (every, whole))
    _, first = np.unique(keys, return_index=True)
    covering = every.take(first[~np.isin(keys[first], known)])
    rows = []
    for offset in range(0, len(covering), _BATCH):
        batch = covering.take(slice(offset, offset + _BATCH))
        for number, place in enumerate(describe(text, batch.start, batch.end)):
            for found in _pattern(phrases[batch.phrase[number]]).finditer(place["text"]):
                rows.append((offset + number, place["start"] + found.start(), place["start"] + found.end()))
    which, start, end = np.array(rows, np.int32).reshape(-1, 3).T
    return covering.take(which), start, end


@lru_cache(maxsize=4096)
def _pattern(phrase: str) -> regex.Pattern[str]:
    pieces = r"[\s\p{Pd}]*".join(map(regex.escape, regex.split(r"[\s\p{Pd}]+", phrase)))
    # At each end, a letter or digit must not meet another.
    apart = rf"(?!(?<={_GLUED}){_GLUED})"
    return regex.compile(apart + pieces + apart, regex.VERSION1 | regex.IGNORECASE)
