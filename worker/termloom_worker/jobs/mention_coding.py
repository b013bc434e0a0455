"""Links all mentions of a set to a vocabulary, for the API to serve."""

from termloom_services.results.members import find_members
from termloom_services.results.set_mentions import SetMentions
from termloom_services.results.tagged import Tagged
from termloom_services.thesaurus.linking.mentions import code_mentions
from termloom_shared.ledger.params import MentionCodingParams
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.resources import MENTION_CODES, release_mention_codes
from termloom_shared.records.sets import find_set
from termloom_worker.linking import linker_of, members_in
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: MentionCodingParams) -> Json:
    """If an input has moved since the order, its recipe is never asked for again."""
    model = StoredModel(job)
    linker, members = linker_of(job, model, params.vocabulary), members_in(job, params.set)
    with job.read() as session:
        record = find_set(session, job.corpus_id, params.set)
    if record.open and record.mentions_id:
        mentions = job.load(SetMentions, record.mentions_id)
    else:
        mentions = SetMentions(Tagged.certain(find_members(linker.words, members).longest()), members)
    stored = job.store(code_mentions(linker, mentions, members), MENTION_CODES, params.recipe)
    with job.write() as session:
        release_mention_codes(session, job.corpus_id, params.prefix)
        session.get_one(Artifact, stored.id).source_id = model.text.id
        return job.finish(session, {"set": params.set})
