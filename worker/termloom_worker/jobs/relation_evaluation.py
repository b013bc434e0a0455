"""Scores a stored relation against uploaded gold."""

from collections.abc import Iterator

from termloom_services.analysis.shards import analyse
from termloom_services.evaluation.relation_gold import GOLD_SUFFIXES, read_gold
from termloom_services.evaluation.relations import Learned, evaluate_relation
from termloom_shared.errors import LimitExceeded
from termloom_shared.ledger.params import RelationEvaluationParams
from termloom_shared.plain import Json
from termloom_shared.settings import MIB
from termloom_worker.analyzers import corpus_analyzer
from termloom_worker.models import StoredModel
from termloom_worker.relations import definition_of, load_relation
from termloom_worker.running import RunningJob
from termloom_worker.uploads import UploadedFiles

_LARGEST_GOLD = 200 * MIB


def run(job: RunningJob, params: RelationEvaluationParams) -> Json:
    relation, candidates, outcome = load_relation(job, params.name)
    learned = Learned(definition_of(relation.definition, candidates.arguments), candidates, outcome)
    model, gold = StoredModel(job), read_gold(_gold_files(job, params.upload))
    scores = evaluate_relation(
        model, learned, gold, lambda table: analyse(corpus_analyzer(job), table), params.type, params.match
    )
    return {**scores, "model": model.label()}


def _gold_files(job: RunningJob, upload: str) -> Iterator[tuple[str, bytes]]:
    files = UploadedFiles(job, upload)
    if sum(size for _, size in files.index) > _LARGEST_GOLD:
        raise LimitExceeded(
            "gold_too_large", f"Gold may take up to {_LARGEST_GOLD // MIB} MiB. Send a sample of it."
        )
    for name, path, _ in files.each("reading gold"):
        # A brat folder also holds its settings.
        if len(files.index) == 1 or name.lower().endswith(GOLD_SUFFIXES):
            yield name, path.read_bytes()
