"""One round of expansion: look the judged terms up, rank the rest, and show the best with their evidence."""

import re
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name

import numpy as np

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.groups import best_among
from termloom_services.corpus.examples import examples
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.typos import nearest
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT, Model
from termloom_services.sets.methods import method_named
from termloom_services.sets.query import Judged, Query, Ranking, Round
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

_QUESTIONS = f"{__package__}.ranking.questions:score"
_MOST_CORRECTED = 20  # An imported list may have thousands of members that the corpus lacks.


def expand(model: Model, query: Query) -> Json:
    asked, ranking, best = _run(model, query)
    reasons = ranking.reasons(best) if ranking.reasons else [[] for _ in best]
    candidates = [
        {
            **asked.terms.entry(term),
            "score": round(float(ranking.scores[term]), 4),
            "examples": shown,
            "reasons": why,
        }
        for term, shown, why in zip(best, examples(asked.text, asked.terms, best), reasons, strict=True)
    ]
    return {"candidates": candidates, "unknown": _corrections(asked)}


def rank(model: Model, query: Query, among: np.ndarray | bool = True) -> list[str]:
    """The terms that `expand` would propose. `among` is a mask of those that may be."""
    asked, _, best = _run(model, query, among)
    return asked.terms.term.take(best).to_pylist()


def look_up(model: Model, query: Query) -> Round:
    part = method_named(query.method).terms(query)
    return round_of(query, model.get(TEXT), model.get(WORDS), model.get(part))


def round_of(query: Query, text: Text, words: Words, terms: TermIndex) -> Round:
    taken: set[int] = set()
    (accepted, unknown, found), (rejected, _, refused), (rivals, _, _) = (
        _judged(text, words, terms, phrases, query.weights, taken)
        for phrases in (query.seeds, query.rejected, query.rivals)
    )
    eligible = terms.matches >= query.min_count
    undecided = terms.ids_of_keys(words.read(query.undecided).keys())
    judged = np.concatenate([accepted.ids, rejected.ids, found, refused, undecided])
    eligible[judged[judged >= 0]] = False
    return Round(query, text, words, terms, accepted, rejected, rivals, eligible, unknown)


def _run(model: Model, query: Query, among: np.ndarray | bool = True) -> tuple[Round, Ranking, np.ndarray]:
    asked = look_up(model, query)
    asked.eligible[:] &= among
    if not len(asked.accepted):
        raise _no_seed(_corrections(asked))
    ranking: Ranking = resolve_name(_QUESTIONS if query.open else method_named(query.method).scorer)(
        model, asked
    )
    best = best_among(ranking.scores, asked.eligible & np.isfinite(ranking.scores), query.limit)
    return asked, ranking, best[np.lexsort((best, -ranking.scores[best]))]


def _judged(
    text: Text,
    words: Words,
    terms: TermIndex,
    phrases: Sequence[str],
    weights: Mapping[str, float],
    taken: set[int],
) -> tuple[Judged, list[str], np.ndarray]:
    """The phrases that the text holds and whose keys are not yet `taken`, and those that it lacks.

    Last, every term that a search for the phrases finds: "email" is the term "e-mail" too.
    """
    readings = words.read(phrases)
    every_key = readings.keys()
    keys, covered = readings.likeliest(every_key), terms.ids_of_keys(every_key)
    new = []
    for number, key in enumerate(keys.tolist()):
        if not key or key not in taken:
            taken.add(key)
            new.append(number)
    phrases = [phrases[number] for number in new]
    ids = readings.likeliest(covered)[new]
    missing = np.flatnonzero((ids < 0) & (keys[new] != 0))
    found = find(words, [phrases[number] for number in missing])
    found = found.take(~text.repeated[text.tokens.sentence_of(found.start)])
    # "The Soviet Union" is the term "Soviet Union".
    articled = missing[np.unique(found.phrase[text.tags.pos[found.start] == Pos.DET])]
    ids[articled] = terms.ids(words, [phrases[number].strip().partition(" ")[2] for number in articled])
    found = found.take(ids[missing[found.phrase]] < 0)
    known = ids >= 0
    known[missing[found.phrase]] = True
    kept = [phrase for phrase, present in zip(phrases, known, strict=True) if present]
    outside = Matches((np.cumsum(known) - 1)[missing[found.phrase]], found.start, found.end)
    judged = Judged(kept, ids[known], np.array([weights.get(phrase, 1.0) for phrase in kept]), outside)
    absent = dict.fromkeys(phrase for phrase, present in zip(phrases, known, strict=True) if not present)
    return judged, list(absent), covered


def _corrections(asked: Round) -> list[Json]:
    return [
        {"term": seed, "nearest": _meant(asked, seed) if number < _MOST_CORRECTED else []}
        for number, seed in enumerate(asked.unknown)
    ]


def _meant(asked: Round, seed: str) -> list[str]:
    """Several terms may have been typed as one."""
    parts = [part.strip() for part in re.split("[,;，、]", seed)]
    if len(parts) > 1 and (asked.terms.ids(asked.words, parts) >= 0).all():
        return parts
    return nearest(asked.terms, seed)


def _no_seed(unknown: list[Json]) -> InvalidInput:
    guesses = [f"'{seed['nearest'][0]}' for '{seed['term']}'" for seed in unknown if seed["nearest"]]
    advice = (
        f"Did you mean {', '.join(guesses[:3])}?" if guesses else "Give at least one term that its text uses."
    )
    return InvalidInput("unknown_seeds", f"No seed occurs in the corpus. {advice}", unknown=unknown)
