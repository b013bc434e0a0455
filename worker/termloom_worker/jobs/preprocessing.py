"""Analyses the shards that have not been, each in a child job."""

from collections import Counter

import numpy as np
from sqlalchemy import func, select

from termloom_services.analysis.budget import default_budget, share_budget
from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import DOCUMENTS_LANE, Order
from termloom_shared.ledger.params import (
    ChoiceParams,
    FetchParams,
    PreprocessingParams,
    QuickTrainingParams,
    TidyingParams,
    TokenizationParams,
    UploadParams,
)
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord, current_model
from termloom_shared.records.jobs import JobRecord, JobState
from termloom_worker.analyzers import corpus_pin, pin_analyzer
from termloom_worker.annotating import annotation_orders, annotation_progress
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard, stored_shards

# With more tokens than this to parse, a first build takes long enough for a quick model to be worth its cost.
_PRELIMINARY_TOKENS = 1_000_000


def run(job: RunningJob, params: PreprocessingParams) -> Json:
    return job.remember("preprocessed", lambda: _preprocess(job, params))


def snapshot(job: RunningJob) -> Json:
    """The shards that this build works on, and the corpus's revision that they make up."""
    return job.fan_out("tidy", "waiting for uploads", lambda: [Order(TidyingParams(), lane=DOCUMENTS_LANE)])[
        0
    ]


def snapshot_shards(job: RunningJob) -> list[StoredShard]:
    if shard_ids := snapshot(job)["shards"]:
        return stored_shards(job, shard_ids)
    raise Conflict("no_documents", f"Corpus {job.corpus.name} has no documents. Upload some first.")


def _preprocess(job: RunningJob, params: PreprocessingParams) -> Json:
    shards = snapshot_shards(job)
    is_new = job.remember("new budget", lambda: params.parse_budget != job.corpus.parse_budget)
    with job.write() as session:
        session.get_one(CorpusRecord, job.corpus_id).parse_budget = params.parse_budget
    notes = job.remember("pinned", lambda: pin_analyzer(job, shards))
    tokenized = job.fan_out("tokenize", "tokenizing", lambda: _tokenization_orders(job, shards))
    chosen = job.fan_out("choose", "tokenizing", lambda: _choice_orders(job, params, shards, is_new))
    annotated = job.fan_out("annotate", "parsing", lambda: _annotation_orders(job, params, chosen))
    language, shortcoming = corpus_pin(job.corpus).language, (job.corpus.analyzer_pin or {}).get("note")
    languages = sum((Counter(shard.record.languages) for shard in shards), Counter[str]())
    return {
        "notes": list(
            filter(None, [*_failed_uploads(job), *notes, shortcoming, _other_languages(languages, language)])
        ),
        "language": job.corpus.language,
        "languages": dict(languages.most_common()),
        "analyzer": job.corpus.analyzer_pin,
        "shards": len(shards),
        "new_shards": sum(result["tokenized"] for result in tokenized),
        "newly_annotated_sentences": sum(result.get("sentences", 0) for result in annotated),
    }


def _failed_uploads(job: RunningJob) -> list[str]:
    """A script that waits only for its build would not learn of them otherwise."""
    earlier = (
        JobRecord.corpus_id == job.corpus_id,
        JobRecord.number < job.record.number,
        JobRecord.parent_id.is_(None),
    )
    last_build = select(func.coalesce(func.max(JobRecord.number), 0)).where(
        *earlier, JobRecord.kind == job.record.kind
    )
    since = select(JobRecord).where(*earlier, JobRecord.number > last_build.correlate(None).scalar_subquery())
    with job.read() as session:
        failed = session.scalars(
            since.where(
                JobRecord.kind.in_((UploadParams.kind, FetchParams.kind)), JobRecord.state == JobState.FAILED
            ).limit(10)
        )
        return [
            f"The upload {one.id} failed with {(one.error or {})['code']}, and added nothing."
            for one in failed
        ]


def _other_languages(languages: Counter[str], own: str) -> str | None:
    others = [f"{count:,} {code}" for code, count in languages.most_common() if code != own]
    if not others:
        return None
    return (
        f"Of {languages.total():,} documents, some seem to be in another language ({', '.join(others)}) "
        f"and were analysed as {own}. To get one corpus a language, run `termloom corpora split`."
    )


def _tokenization_orders(job: RunningJob, shards: list[StoredShard]) -> list[Order]:
    return [
        Order(TokenizationParams(shard=record.id), language=job.corpus.language, weight=record.characters)
        for record in (shard.record for shard in shards)
        if record.tokens_id is None or record.languages is None
    ]


def _choice_orders(
    job: RunningJob, params: PreprocessingParams, shards: list[StoredShard], is_new: bool
) -> list[Order]:
    sizes, annotated = np.array([annotation_progress(shard) for shard in shards]).T
    budget, total = params.parse_budget, int(sizes.sum())
    if budget is None:
        budget = total if corpus_pin(job.corpus).name == "plain" else default_budget(total)
    return [
        Order(ChoiceParams(shards=[shards[number].record.id for number in group], budget=share))
        for group, share in share_budget(sizes, annotated, budget, is_new=is_new)
    ]


def _annotation_orders(job: RunningJob, params: PreprocessingParams, chosen: list[Json]) -> list[Order]:
    orders = annotation_orders(job, [one for result in chosen for one in result["shards"]])
    with job.read() as session:
        unbuilt = current_model(session, job.corpus_id, allow_preliminary=True) is None
    if unbuilt and params.preliminary and sum(order.weight for order in orders) > _PRELIMINARY_TOKENS:
        orders.insert(0, Order(QuickTrainingParams(**snapshot(job))))
    return orders
