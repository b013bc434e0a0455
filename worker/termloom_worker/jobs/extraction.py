"""Applies a learned relation to text that is not in the corpus."""

from collections.abc import Iterator

import pyarrow as pa

from termloom_services.analysis.shards import analyse
from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.reading.blocks import blocks_in_place
from termloom_services.relations.pipeline import apply, new_candidates
from termloom_services.results.mentions import describe_mentions
from termloom_services.results.relations import Selection, selected_rows
from termloom_shared.ledger.params import ExtractionParams
from termloom_shared.plain import Json
from termloom_shared.schemas.relations import MAX_NEW_CHARACTERS
from termloom_worker.analyzers import corpus_analyzer
from termloom_worker.masking import finish_masked, masked_texts
from termloom_worker.models import StoredModel
from termloom_worker.new_texts import read_new_texts
from termloom_worker.relations import load_relation
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: ExtractionParams) -> Json:
    _, learned_from, outcome = load_relation(job, params.name)
    model = StoredModel(job)
    reports = dict[str, object]()
    if params.upload:
        documents, reports = read_new_texts(job, params, params.upload)
    else:
        documents = [
            {"id": str(number), **document, "text": blocks_in_place(document["text"])}
            for number, document in enumerate(masked_texts(job, params.documents or [{"text": params.text}]))
        ]
    mentions, batches = list[Json](), list(_batches(documents))
    for done, batch in enumerate(batches):
        job.progress("extracting")(done, len(batches))
        text = analyse(corpus_analyzer(job), pa.Table.from_pylist(batch, DOCUMENT_COLUMNS))
        candidates = new_candidates(text, model, learned_from)
        scores = apply(candidates, outcome)
        chosen = selected_rows(candidates.mentions, scores, Selection(params.min_confidence, params.negated))
        chosen.sort()
        mentions += describe_mentions(candidates.mentions, scores, chosen)
    return finish_masked(job, {"mentions": mentions, **reports, "model": model.label()})


def _batches(documents: list[Json]) -> Iterator[list[Json]]:
    """Files may hold far more than a request's JSON, and memory grows with what is parsed at once."""
    start = characters = 0
    for end, document in enumerate(documents):
        characters += len(document["text"])
        if characters > MAX_NEW_CHARACTERS and end > start:
            yield documents[start:end]
            start, characters = end, len(document["text"])
    yield documents[start:]
