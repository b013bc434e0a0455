"""Orders the annotation of chosen sentences, a child job for each shard."""

import base64
import zlib
from collections.abc import Sequence

import numpy as np

from termloom_services.annotation import Tokens
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import AnnotationParams
from termloom_shared.plain import Json
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard


def annotated_sentences(shard: StoredShard, tokens: Tokens) -> np.ndarray:
    covered = np.zeros(len(tokens.sentences), bool)
    for layers in shard.layers():
        covered |= layers.tags.covered | layers.parses.covered
    return covered


def annotation_progress(shard: StoredShard) -> tuple[int, int]:
    """Its tokens, and how many of them are annotated."""
    tokens = shard.tokens()
    return len(tokens.form), int(np.diff(tokens.sentence_starts)[annotated_sentences(shard, tokens)].sum())


def packed_choices(shards: Sequence[StoredShard], wanted: Sequence[np.ndarray]) -> list[Json]:
    """From a mask of each shard's sentences."""
    return [
        {
            "shard": shard.record.id,
            "sentences": _pack(mask),
            "tokens": int(np.diff(shard.tokens().sentence_starts)[mask].sum()),
        }
        for shard, mask in zip(shards, wanted, strict=True)
        if mask.any()
    ]


def annotation_orders(job: RunningJob, choices: Sequence[Json]) -> list[Order]:
    orders = [
        Order(
            AnnotationParams(shard=one["shard"], sentences=one["sentences"]),
            # Two jobs that want the same sentences take turns, and the second finds them done.
            lane=f"shard-{one['shard']}",
            language=job.corpus.language,
            weight=one["tokens"],
        )
        for one in choices
    ]
    # Longest first, so that the cores finish together.
    return sorted(orders, key=lambda order: -order.weight)


def unpack(packed: str, sentences: int) -> np.ndarray:
    return (
        np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(packed)), np.uint8), count=sentences) > 0
    )


def _pack(mask: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(np.packbits(mask).tobytes())).decode()
