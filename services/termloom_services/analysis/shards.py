"""Runs an analyzer over one shard of documents."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from termloom_services.analysis.analyzer import Analyzer
from termloom_services.analysis.arrays import cuts, offsets
from termloom_services.analysis.assembly import Shard, assemble
from termloom_services.analysis.layers import overlay, share_among_copies
from termloom_services.analysis.repeats import fingerprints, first_copies
from termloom_services.analysis.tokens import take_sentences
from termloom_services.annotation import Layers, Text, Tokens
from termloom_shared.plain import Progress, no_progress

_BATCH_TOKENS = 20_000


def tokenize(analyzer: Analyzer, documents: pa.Table) -> Tokens:
    return analyzer.tokenize(documents["text"].to_pylist())


def annotate(
    analyzer: Analyzer,
    documents: pa.Table,
    tokens: Tokens,
    wanted: np.ndarray,
    progress: Progress = no_progress,
) -> Layers:
    """Covers the wanted sentences and their copies. Progress counts tokens."""
    original = first_copies(fingerprints(tokens.form, tokens.sentence_starts))
    sentences = np.unique(original[wanted])
    starts = offsets(np.diff(tokens.sentence_starts)[sentences])
    sources = []
    for first, last in pairwise(cuts(starts, _BATCH_TOKENS)):
        batch = take_sentences(tokens, sentences[first:last])
        sources.append((analyzer.annotate(batch), batch.sentence_starts, sentences[first:last]))
        progress(int(starts[last]), int(starts[-1]))
    layers = overlay(tokens, sources)
    share_among_copies(layers, tokens.sentence_starts, original)
    return layers


def analyse(analyzer: Analyzer, documents: pa.Table) -> Text:
    """Fully annotates a small batch of documents."""
    tokens = tokenize(analyzer, documents)
    layers = annotate(analyzer, documents, tokens, np.ones(len(tokens.opens_block), bool))
    return assemble(analyzer.language, [Shard(documents, tokens, [layers])])
