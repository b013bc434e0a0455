"""Chooses the sentences to annotate in a group of shards."""

from termloom_services.analysis.budget import choose_sentences
from termloom_shared.ledger.params import ChoiceParams
from termloom_shared.plain import Json
from termloom_worker.annotating import annotated_sentences, packed_choices
from termloom_worker.running import RunningJob
from termloom_worker.shards import stored_shards


def run(job: RunningJob, params: ChoiceParams) -> Json:
    shards = stored_shards(job, params.shards)
    tokens = [shard.tokens() for shard in shards]
    covered = [annotated_sentences(*pair) for pair in zip(shards, tokens, strict=True)]
    return {"shards": packed_choices(shards, choose_sentences(tokens, covered, params.budget))}
