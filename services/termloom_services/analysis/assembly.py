"""Joins shards into a `Text`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from termloom_services.analysis.layers import keep_sentences, overlay, share_among_copies
from termloom_services.analysis.tokens import first_copies, join_tokens, take_documents
from termloom_services.analysis.usual_tags import with_usual_tags
from termloom_services.annotation import DOCUMENT_COLUMNS, Layers, Text, Tokens
from termloom_services.arrays.groups import first_equal
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.tallies import Tally

_KEPT_COLUMNS = ["id", "meta"]


@dataclass(frozen=True)
class AnnotatedShard:
    """A batch of documents with its tokens, and the layers from each run of the analyzer."""

    documents: pa.Table  # Only id and meta are read.
    tokens: Tokens
    layers: Sequence[Layers]
    dropped: Sequence[int] = ()  # Rows of documents that were deleted or replaced since.


def assemble(language: str, shards: Sequence[AnnotatedShard], readings: Sequence[Tally] = ()) -> Text:
    """For `readings`, see `with_usual_tags`."""
    text = join_shards(language, shards)
    return replace(text, tags=with_usual_tags(language, text.tokens, text.tags, readings))


def join_shards(language: str, shards: Sequence[AnnotatedShard]) -> Text:
    """Tokens that no analyzer has seen stay without tags."""
    tokens = join_tokens([shard.tokens for shard in shards])
    first_sentence = offsets_of(np.array([len(shard.tokens.opens_block) for shard in shards], int))
    layers = overlay(
        tokens,
        [
            (layer, shard.tokens.sentence_starts, np.arange(first_sentence[i], first_sentence[i + 1]))
            for i, shard in enumerate(shards)
            for layer in shard.layers
        ],
    )
    # Before anything is dropped, since the only annotated copy of a sentence may be in a dropped document.
    original = first_copies(tokens.form, tokens.sentence_starts)
    share_among_copies(layers, tokens.sentence_starts, original)

    tables = [DOCUMENT_COLUMNS.empty_table(), *(shard.documents for shard in shards)]
    documents = pa.concat_tables([table.select(_KEPT_COLUMNS) for table in tables])
    kept = _kept_documents(shards)
    kept_sentences = np.repeat(kept, np.diff(tokens.document_starts))
    layers = keep_sentences(layers, tokens, kept_sentences)
    if not kept.all():
        documents, tokens = documents.filter(kept), take_documents(tokens, np.flatnonzero(kept))
    original = first_equal(original[kept_sentences])
    repeated = original != np.arange(len(original))
    return Text(language, documents, tokens, layers.tags, layers.entities, layers.parses, repeated)


def _kept_documents(shards: Sequence[AnnotatedShard]) -> np.ndarray:
    first_row = offsets_of(np.array([len(shard.documents) for shard in shards], int))
    kept = np.ones(first_row[-1], bool)
    for shard, first in zip(shards, first_row, strict=False):
        kept[first + np.asarray(shard.dropped, np.int64)] = False
    return kept
