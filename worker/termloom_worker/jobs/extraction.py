"""Applies a learned relation to text that is not in the corpus."""

import pyarrow as pa

from termloom_services.analysis.shards import analyse
from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.corpus.words import WORDS
from termloom_services.reading.blocks import blocks_in_place
from termloom_services.relations.pipeline import apply, new_candidates
from termloom_services.results.mentions import describe_mentions
from termloom_services.results.relations import Selection, selected_rows
from termloom_shared.ledger.params import ExtractionParams
from termloom_shared.plain import Json
from termloom_worker.analyzers import corpus_analyzer
from termloom_worker.models import StoredModel
from termloom_worker.relations import load_relation
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: ExtractionParams) -> Json:
    _, learned_from, outcome = load_relation(job, params.name)
    model = StoredModel(job)
    words, given = model.get(WORDS), params.documents or [{"text": params.text}]
    rows = [
        {"id": str(number), **document, "text": blocks_in_place(document["text"])}
        for number, document in enumerate(given)
    ]
    text = analyse(corpus_analyzer(job), pa.Table.from_pylist(rows, DOCUMENT_COLUMNS))
    candidates = new_candidates(text, words, learned_from)
    scores = apply(candidates, outcome.rules)
    chosen = selected_rows(candidates.mentions, scores, Selection(params.min_confidence, params.negated))
    chosen.sort()
    return {"mentions": list(describe_mentions(candidates.mentions, scores, chosen)), "model": model.label()}
