"""Lists the key phrases, or the members of a set, that a vocabulary lacks."""

from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.results.members import with_usage
from termloom_services.thesaurus.glossary.compiling import compile_glossary
from termloom_services.thesaurus.linking.gaps import find_gaps
from termloom_shared.ledger.params import GapsParams
from termloom_shared.plain import Json
from termloom_worker.glossaries import glossary_inputs
from termloom_worker.linking import linker_of, members_in
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob

_MOST_KEY_PHRASES = 50_000


def run(job: RunningJob, params: GapsParams) -> Json:
    model = StoredModel(job)
    model.require(HYPERNYMS)
    linker = linker_of(job, model, params.vocabulary)
    if params.set:
        members = with_usage(linker.text, linker.words, members_in(job, params.set))
        concepts = sorted(members, key=lambda one: -one["count"])
    else:
        glossary = compile_glossary(model, glossary_inputs(job), params.where, limit=_MOST_KEY_PHRASES)
        concepts = [one | {"count": one["total"]} for one in glossary.concepts.to_pylist()]
    return find_gaps(model, linker, concepts, params.limit, params.max_score) | {
        "model": model.sampled_label()
    }
