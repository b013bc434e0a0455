"""A set and its neighbours as points in a square, where near means alike."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import Model
from termloom_services.sets.expand import expand
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.query import Query
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Json

_MOST_POINTS = {"accept": 200, "reject": 80, "undecided": 20}
_NEIGHBOURS, _DETOUR = 6, 3
_STEPS = 60


def map_set(model: Model, query: Query, neighbours: int) -> Json:
    """`left_out` counts the judged terms that are too many to draw, or not in the term index."""
    words, terms, profiles = model.get(WORDS), model.get(TERMS), model.get(PROFILES)
    proposed = expand(model, replace(query, limit=max(neighbours, 1)))["candidates"][:neighbours]
    judged = {"accept": query.seeds, "reject": query.rejected, "undecided": query.undecided}
    points: dict[int, Json] = {}
    for verdict, phrases in judged.items():
        ids = terms.ids(words, phrases)
        known = np.flatnonzero(ids >= 0)
        for number in known[np.argsort(ids[known], kind="stable")[: _MOST_POINTS[verdict]]]:
            points.setdefault(ids[number], {"term": phrases[number], "verdict": verdict, "score": None})
    left_out = sum(map(len, judged.values())) - len(points)
    for term, found in zip(terms.ids(words, [found["term"] for found in proposed]), proposed, strict=True):
        if term >= 0:
            points.setdefault(term, {"term": found["term"], "verdict": None, "score": found["score"]})
    places = (
        lay_out(profiles.dense[np.array(list(points), int), slice(*profiles.views["contexts"])])
        .round(4)
        .tolist()
    )
    placed = zip(points.items(), places, strict=True)
    return {
        "points": [
            point | {"count": int(terms.matches[term]), "x": x, "y": y} for (term, point), (x, y) in placed
        ],
        "left_out": left_out,
    }


def lay_out(vectors: np.ndarray) -> np.ndarray:
    """Isomap, refined by stress majorization, which keeps neighbours together and labels apart."""
    if len(vectors) < 3:
        return np.array([[0.25, 0.5], [0.75, 0.5]])[: len(vectors)]
    vectors = unit_rows(vectors)
    direct = np.sqrt(np.maximum(2 - 2 * (vectors @ vectors.T).astype(float), 0.01))
    near = direct <= np.sort(direct, axis=1)[:, [min(_NEIGHBOURS, len(direct) - 1)]]
    wanted = np.minimum(shortest_path(direct * near, directed=False), _DETOUR * direct)
    squares = wanted**2 - (wanted**2).mean(axis=0)
    sizes, axes = np.linalg.eigh(-(squares - squares.mean(axis=1, keepdims=True)) / 2)
    places = axes[:, -2:] * np.sqrt(sizes[-2:].clip(1e-9))
    weights = (wanted + np.diag(np.full(len(wanted), np.inf))) ** -2
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(_STEPS):
        pulls = weights * wanted / np.maximum(cdist(places, places), 1e-9)
        places = solver @ (pulls.sum(axis=1, keepdims=True) * places - pulls @ places)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return 0.5 + places / (2 * np.abs(places).max() or 1)
