"""Runs an analyzer over one shard of documents."""

from functools import partial
from inspect import signature
from itertools import pairwise

import numpy as np
import pyarrow as pa

from termloom_services.analysis.analyzer import Analyzer, Wanted
from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.conllu import given_layers, given_tokens
from termloom_services.analysis.layers import overlay, share_among_copies
from termloom_services.analysis.tokens import first_copies, join_tokens, take_documents, take_sentences
from termloom_services.annotation import Layers, Text, Tokens
from termloom_services.arrays.ranges import cuts, offsets_of, row_items
from termloom_shared.plain import Progress, no_progress

_BATCH_TOKENS = 20_000


def tokenize(analyzer: Analyzer, documents: pa.Table) -> Tokens:
    rows, annotations = _annotated_rows(documents)
    if not len(rows):
        return analyzer.tokenize(documents["text"].to_pylist())
    others = np.setdiff1d(np.arange(len(documents)), rows)
    given = given_tokens(documents["text"].take(rows).to_pylist(), annotations)
    both = join_tokens([given, analyzer.tokenize(documents["text"].take(others).to_pylist())])
    return take_documents(both, np.argsort(np.concatenate([rows, others])))


def annotate(
    analyzer: Analyzer,
    documents: pa.Table,
    tokens: Tokens,
    chosen: np.ndarray,
    progress: Progress = no_progress,
    wanted: Wanted = Wanted.ALL,
) -> Layers:
    """Covers the chosen sentences and their copies. Progress counts tokens.

    Annotation that came with a document is always included, and the analyzer only adds what it lacks.
    """
    original = first_copies(tokens.form, tokens.sentence_starts)
    sentences = np.unique(original[chosen])
    starts = offsets_of(np.diff(tokens.sentence_starts)[sentences])
    selective = "wanted" in signature(analyzer.annotate).parameters
    run, sources = partial(analyzer.annotate, wanted=wanted) if selective else analyzer.annotate, []
    for first, last in pairwise(cuts(starts, _BATCH_TOKENS)):
        batch = take_sentences(tokens, sentences[first:last])
        sources.append((run(batch), batch.sentence_starts, sentences[first:last]))
        progress(int(starts[last]), int(starts[-1]))
    rows, annotations = _annotated_rows(documents)
    if len(rows):
        batch = take_documents(tokens, rows)
        places = row_items(tokens.document_starts, rows)
        sources.append((given_layers(batch, annotations), batch.sentence_starts, places))
    layers = overlay(tokens, sources)
    share_among_copies(layers, tokens.sentence_starts, original)
    return layers


def analyse(analyzer: Analyzer, documents: pa.Table, wanted: Wanted = Wanted.ALL) -> Text:
    """Annotates every sentence of a small batch of documents."""
    tokens = tokenize(analyzer, documents)
    layers = annotate(analyzer, documents, tokens, np.ones(len(tokens.opens_block), bool), wanted=wanted)
    return assemble(analyzer.language, [AnnotatedShard(documents, tokens, [layers])])


def _annotated_rows(documents: pa.Table) -> tuple[np.ndarray, list[str]]:
    if "conllu" not in documents.column_names:
        return np.empty(0, np.int64), []
    rows = np.flatnonzero(documents["conllu"].is_valid().to_numpy())
    return rows, documents["conllu"].take(rows).to_pylist()
