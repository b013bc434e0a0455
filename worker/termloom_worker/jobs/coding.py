"""Stores a vocabulary's sure or chosen codes on the members of a set that have none."""

from collections.abc import Sequence

import numpy as np

from termloom_services.arrays.strings import positions
from termloom_services.results.members import phrases_of
from termloom_services.thesaurus.linking.linker import Linker, names_of
from termloom_shared.errors import InvalidInput
from termloom_shared.judgements.log import ACCEPT, Edits
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.ledger.params import CodingParams
from termloom_shared.plain import Json
from termloom_shared.schemas.vocabularies import SURE_SCORE
from termloom_shared.spelling import fold, term_key
from termloom_worker.linking import linker_of, members_in
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: CodingParams) -> Json:
    model = StoredModel(job)
    linker, members = linker_of(job, model, params.vocabulary), members_in(job, params.set)
    wanted: dict[int, Json] = {}
    if not params.codes or params.min_score is not None:
        least = SURE_SCORE if params.min_score is None else params.min_score
        best = linker.suggestions(linker.link(names_of(members)), 1, least)
        wanted = {number: own[0] for number, own in enumerate(best) if own}
    wanted |= _chosen(linker, members, params.codes or {})

    with job.write() as session:
        log = SetLog.named(session, job.corpus_id, params.set)
        log.loaded.load(set(map(term_key, phrases_of([members[number] for number in wanted]))))
        judged, edits, stored, kept = JudgedTerms(log.loaded.states), Edits(), [], []
        for number, concept in sorted(wanted.items()):
            subjects = map(judged.subject_of, phrases_of([members[number]]))
            heads = [judged.group_of(key) for key in subjects if judged.verdict(key) == ACCEPT]
            row = {"term": members[number]["term"]} | concept
            # A person may have given one since the members were read.
            if own := next(filter(None, (judged.entries[key].get("code") for key in heads)), None):
                kept += [row | {"own_code": own}] * (own != concept["code"])
            elif heads:
                edits[heads[0]] = {"code": concept["code"]}
                stored.append(row)
        change = log.record(edits, judge=params.by)
        result = {
            "set": params.set,
            "change": change,
            "stored": stored,
            "kept": kept,
            "model": model.sampled_label(),
        }
        return job.finish(session, result)


def _chosen(linker: Linker, members: Sequence[Json], codes: dict[str, str]) -> dict[int, Json]:
    """By the members' numbers. One may go by an alias, or in another casing."""
    names = [(name, number) for number, group in enumerate(names_of(members)) for name in group]
    numbers = {key(name): number for key in (fold, term_key) for name, number in names}
    concepts, chosen = positions(list(codes.values()), linker.scheme.code), {}
    for (term, code), concept in zip(codes.items(), concepts, strict=True):
        if (number := numbers.get(term_key(term), numbers.get(fold(term)))) is None:
            raise InvalidInput("unknown_member", f"{term!r} is no member of the set. Nothing was stored.")
        if concept < 0:
            raise InvalidInput("unknown_code", f"The vocabulary has no code {code!r}. Nothing was stored.")
        chosen[number] = linker.scheme.describe(np.array([concept]))[0] | {"score": None}
    return chosen
