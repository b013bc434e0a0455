"""Carries a set into a corpus of another language.

A dictionary or an encoder offers terms for each member. The corpus then decides: of those offered, the ones
that are used like the rest are kept, so "Turkey" becomes "Türkei" and not "Truthahn".
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.corpus.terms.listing import select_terms
from termloom_services.corpus.words import WORDS
from termloom_services.parts import Model, Part
from termloom_services.reading.freedict import Dictionary
from termloom_services.results.members import phrases_of
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.vectors.encoder import Encoder
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json, Progress, no_progress
from termloom_shared.spelling import fold

MULTILINGUAL = Part("multilingual vectors", Vectors, f"{__name__}:encode_terms", (TERMS,))

_ENCODED_TERMS = 30_000
_OFFERS, _LEAST_COSINE, _MARGIN = 5, 0.9, 0.05
_BATCH = 500
# A translation must be at least this share as typical of the set as the median one.
_LEAST_TYPICALITY = 0.6


@dataclass(frozen=True)
class Offer:
    """A term of the target corpus that may translate a member."""

    member: int
    term: int
    via: str
    confidence: float = 1.0


def encode_terms(terms: TermIndex, *, progress: Progress) -> Vectors:
    ids = select_terms(terms)[:_ENCODED_TERMS]
    keys = terms.term.take(ids)
    matrix = Encoder.for_language("mul").encode(keys.to_pylist(), progress=progress)
    return Vectors(keys, matrix, terms.count[ids].astype(np.int64))


def by_encoder(model: Model, members: Sequence[Json], progress: Progress = no_progress) -> list[Offer]:
    encoder = Encoder.for_language("mul")  # A missing extra fails here, before a part is ordered.
    encoded, ids = model.get(MULTILINGUAL), select_terms(model.get(TERMS))
    owners, phrases = _phrases(members)
    vectors, offers = encoder.encode(phrases, progress=progress), []
    for start in range(0, len(phrases) if len(ids) else 0, _BATCH):
        cosines = vectors[start : start + _BATCH] @ encoded.matrix.T
        bar = np.sort(cosines, axis=1)[:, -_OFFERS:]
        near = cosines >= np.maximum(np.maximum(bar[:, :1], bar[:, -1:] - _MARGIN), _LEAST_COSINE)
        offers += [
            Offer(owners[start + row], ids[key], "encoder", cosines[row, key])
            for row, key in np.argwhere(near)
        ]
    return offers


def by_dictionary(
    model: Model, members: Sequence[Json], dictionary: Dictionary, source: str | None, target: str
) -> list[Offer]:
    """The dictionary may run in either direction."""
    languages = (dictionary.source_language, dictionary.target_language)
    forwards, backwards = (
        all(known == wanted or not (known and wanted) for known, wanted in zip(languages, pair, strict=True))
        for pair in ((source, target), (target, source))
    )
    if not (forwards or backwards):
        raise InvalidInput(
            "language_mismatch",
            f"The dictionary translates {languages[0]} into {languages[1]}. "
            f"Send one between {source} and {target}.",
        )
    meanings: dict[str, list[str]] = defaultdict(list)
    for entry in dictionary.entries:
        for word in entry.headwords * forwards:
            meanings[fold(word)] += entry.translations
        for word in entry.translations * backwards:
            meanings[fold(word)] += entry.headwords
    pairs = [
        (owner, word)
        for owner, phrase in zip(*_phrases(members), strict=True)
        for word in meanings.get(fold(phrase), ())
    ]
    return _offers(model, [owner for owner, _ in pairs], [word for _, word in pairs], "dictionary")


def translate(model: Model, members: Sequence[Json], offers: Sequence[Offer]) -> list[Json]:
    """At most one term for each member, which may also be spelt as it is."""
    terms, profiles = model.get(TERMS), model.get(PROFILES)
    offers = [*_offers(model, *_phrases(members), "spelling"), *offers]
    if not offers:
        return []
    member, term, confidence = (
        np.array([getattr(one, name) for one in offers]) for name in ("member", "term", "confidence")
    )
    vectors = unit_rows(profiles.dense[term])
    typicality = np.zeros(len(offers))
    for _ in range(3):
        # An exonym is commoner than the foreign spelling, which the corpus may quote too.
        merit = typicality + confidence + np.log(terms.count[term]) / 20
        order = np.argsort(-merit, kind="stable")
        best = order[np.sort(np.unique(member[order], return_index=True)[1])]
        best = best[np.unique(term[best], return_index=True)[1]]
        typicality = vectors @ unit_rows(vectors[best].sum(axis=0, keepdims=True))[0]
    kept = best[typicality[best] >= _LEAST_TYPICALITY * np.median(typicality[best])]
    return [
        {
            "source": members[one.member]["term"],
            "term": terms.term[one.term].as_py(),
            "code": members[one.member]["code"],
            "via": one.via,
        }
        for one in sorted((offers[number] for number in kept), key=lambda offer: offer.member)
    ]


def _phrases(members: Sequence[Json]) -> tuple[list[int], list[str]]:
    """Each name's member, and the names."""
    return [number for number, one in enumerate(members) for _ in phrases_of([one])], phrases_of(members)


def _offers(model: Model, owners: list[int], phrases: list[str], via: str) -> list[Offer]:
    ids = model.get(TERMS).ids(model.get(WORDS), phrases).tolist()
    return [Offer(owner, term, via) for owner, term in zip(owners, ids, strict=True) if term >= 0]
