"""The default method: regression finds terms of the right kind, and their traits pick the well-formed ones."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from termloom_services.expansion.profiles import Profiles, profiles_part
from termloom_services.expansion.query import Judged, Ranking, Round
from termloom_services.expansion.reasons import reasons
from termloom_services.expansion.regression import Lessons, fit
from termloom_services.expansion.traits import TRAITS
from termloom_services.parts import Model

VIEW_WEIGHTS = dict(
    neighbours=0.8,
    governors=0.5,
    topics=0.6,
    words=0.25,
    letters=0.4,
    entities=0.4,
    tags=0.2,
    sides=0.2,
    shapes=0.2,
    contexts=0.4,
    word2vec=0.4,
    mates=1,
    company=0.3,
)
P = dict(lam=0.5, f=6, hasacc=-1.2, inacc=-1.5, tau=0.3, tauf=0.3, sp=0.5, sk=50, short=3000)


def score(model: Model, asked: Round) -> Ranking:
    profiles = model.get(profiles_part(model.settings))
    accepted, rejected = (
        _lessons(profiles, asked, judged, label)
        for judged, label in ((asked.accepted, 1), (asked.rejected, 0))
    )
    lessons = Lessons(
        vstack([accepted.sparse, rejected.sparse], "csr"),
        np.vstack([accepted.dense, rejected.dense]),
        np.r_[accepted.label, rejected.label],
        np.r_[accepted.noise, rejected.noise],
    )
    fitted = fit(profiles, lessons, VIEW_WEIGHTS)
    prior = np.array(list(TRAITS.values()), np.float32)
    rough = fitted.rough(profiles)
    rough[~asked.eligible] = -np.inf
    size = min(max(P["short"], 3 * asked.query.limit), asked.eligible.sum())
    scores = np.full(len(rough), -np.inf, np.float32)
    if not size:
        return Ranking(scores)
    short = np.sort(np.argpartition(-rough, size - 1)[:size])
    f = fitted.exact(profiles, short)
    scale = max(np.sort(f)[-min(P["sk"], len(f))], 0.01) ** P["sp"]
    ids = np.r_[asked.accepted.ids, asked.rejected.ids]
    known = ids >= 0
    everyone = np.r_[short, ids[known]]
    overlap = np.zeros((len(rough), 4), np.float32)
    for k, (m, j) in enumerate(
        (m, j) for j in (asked.accepted, asked.rejected) for m in (profiles.wholes, profiles.parts)
    ):
        overlap[m[j.ids[j.ids >= 0]].indices, k] = 1
    H = np.c_[np.r_[f, fitted.held_out[known]] / scale, profiles.traits[everyone], overlap[everyone]]
    t0 = np.r_[P["f"], prior, P["hasacc"], P["inacc"], 0, 0]
    s = H[:size] @ t0
    y = lessons.label[known]
    if (y == 0).any():
        Hj = np.c_[H[size:] - H[size:].mean(0), np.ones(len(y))]
        off = Hj[:, :-1] @ t0
        d = np.zeros(Hj.shape[1])
        pr = np.r_[1 / P["tauf"], np.full(len(d) - 2, 1 / P["tau"]), 0.01]
        for _ in range(4):
            q = expit(off + Hj @ d)
            d += np.linalg.solve((Hj.T * (q * (1 - q) + 0.02)) @ Hj + np.diag(pr), Hj.T @ (y - q) - pr * d)
        s += H[:size] @ d[:-1]
    scores[short] = s
    return Ranking(scores, partial(reasons, asked, profiles, accepted.sparse, fitted))


def _lessons(profiles: Profiles, asked: Round, judged: Judged, label: int) -> Lessons:
    inside = judged.ids >= 0
    sparse, dense = profiles.sparse[judged.ids], profiles.dense[judged.ids] * inside[:, None]
    if not inside.all():
        sparse = sparse * inside[:, None].astype("f4") + profiles.rows_of(
            asked.text, judged.outside, judged.phrases
        )
    return Lessons(
        csr_array(sparse),
        dense,
        np.full(len(judged), float(label)),
        P["lam"] / np.maximum(judged.weights, 1e-3),
    )
