"""Scores methods of expansion with ICE's simulated user, who accepts a proposal if it is on a gold list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from termloom_services.corpus.matching import find
from termloom_services.corpus.words import WORDS, Words
from termloom_services.evaluation.plots import line_plot
from termloom_services.parts import Model
from termloom_services.sets.expand import rank
from termloom_services.sets.query import Query
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json, Progress, no_progress

_SEEDS, _LISTED_ABSENT = 2, 100


@dataclass(frozen=True)
class Gold:
    """A gold list, divided by whether the corpus has each term."""

    present: dict[int, str]  # By the key that variants share, commonest first.
    absent: list[str]  # No method can find these, so they do not count against recall.

    @staticmethod
    def look_up(words: Words, terms: Sequence[str]) -> "Gold":
        counts = np.bincount(find(words, terms).phrase, minlength=len(terms))
        keys, present = words.keys(terms).tolist(), dict[int, str]()
        for number in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            present.setdefault(keys[number], terms[number])
        return Gold(
            present, list(dict.fromkeys(terms[number] for number in np.flatnonzero(counts == 0).tolist()))
        )


def evaluate_sets(
    model: Model,
    gold_terms: Sequence[str],
    queries: Sequence[Query],
    rounds: int,
    progress: Progress = no_progress,
) -> Json:
    """One session for each query. Queries without seeds start from the commonest gold terms."""
    words = model.get(WORDS)
    gold = Gold.look_up(words, gold_terms)
    seeds = list(queries[0].seeds) or list(gold.present.values())[:_SEEDS]
    wanted = gold.present.keys() - words.keys(seeds).tolist()
    if not wanted:
        raise InvalidInput(
            "gold_not_found",
            f"Only {len(gold.present)} of the gold terms occur in the corpus, which leaves none to find "
            "beside the seeds. Check that the list belongs to this corpus and has one term a line.",
        )
    queries = [replace(query, seeds=seeds) for query in queries]
    for query in queries:  # Has every part built before the long work starts.
        rank(model, query)
    sessions = []
    for number, query in enumerate(queries):
        session = _Session(model, query, set(gold.present), set(wanted))
        for done in range(rounds):
            progress(number * rounds + done, len(queries) * rounds)
            session.play_round()
        sessions.append({"method": query.method, "rounds": session.rounds})
    listed = {
        "present": len(gold.present),
        "absent": len(gold.absent),
        "absent_terms": gold.absent[:_LISTED_ABSENT],
    }
    return {"seeds": seeds, "gold": listed, "methods": sessions}


def plot_sessions(sessions: Sequence[Json], measure: str) -> str:
    series = {
        session["method"]: (
            [done["asked"] for done in session["rounds"]],
            [done[measure] for done in session["rounds"]],
        )
        for session in sessions
    }
    name = "F1" if measure == "f1" else measure.capitalize()
    return line_plot(
        series, title=f"{name} after each round", x_label="Proposals judged", y_label=name
    ).decode()


class _Session:
    """The simulated user's rounds with one method."""

    def __init__(self, model: Model, query: Query, members: set[int], unfound: set[int]) -> None:
        self._model, self._query, self._members, self._unfound = model, query, members, unfound
        self._findable = len(unfound)
        self.rounds: list[Json] = []

    def play_round(self) -> None:
        """A proposal that a method fails to make is a miss."""
        query, before = self._query, len(self._unfound)
        proposed = rank(self._model, query)
        keys = self._model.get(WORDS).keys(proposed).tolist()
        accepted = [term for term, key in zip(proposed, keys, strict=True) if key in self._members]
        rejected = [term for term, key in zip(proposed, keys, strict=True) if key not in self._members]
        self._query = replace(query, seeds=[*query.seeds, *accepted], rejected=[*query.rejected, *rejected])
        self._unfound.difference_update(keys)
        asked, found = (len(self.rounds) + 1) * query.limit, self._findable - len(self._unfound)
        self.rounds.append(
            {
                "round": len(self.rounds) + 1,
                "asked": asked,
                "found": found,
                "round_precision": round((before - len(self._unfound)) / query.limit, 4),
                "precision": round(found / asked, 4),
                "recall": round(found / self._findable, 4),
                "f1": round(2 * found / (asked + self._findable), 4),
                "rejected": rejected,
            }
        )
