"""Suggests a vocabulary's codes for terms, or for a set's members."""

from termloom_services.thesaurus.linking.linker import names_of
from termloom_shared.ledger.params import LinkingParams
from termloom_shared.plain import Json
from termloom_worker.linking import linker_of, members_in
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: LinkingParams) -> Json:
    model = StoredModel(job)
    linker = linker_of(job, model, params.vocabulary)
    groups, rows = [[term] for term in params.terms], [{"term": term} for term in params.terms]
    if params.set:
        members = members_in(job, params.set)
        groups, rows = names_of(members), [{"term": one["term"], "code": one["code"]} for one in members]
    suggestions = linker.suggestions(linker.link(groups), params.limit, params.min_score)
    terms = [row | {"suggested_codes": codes} for row, codes in zip(rows, suggestions, strict=True)]
    return {"terms": terms, "model": model.sampled_label()}
