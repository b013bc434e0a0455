"""Cuts a corpus's shards into segments, and settles which of the last model's can stay.

A shard is {documents, tokens, layers}, which are recipes, with its `position`, its `size` in tokens, and
digests of its `content` and `annotation`, which hold on another server too.

A catalog's history has the tokens that were `trained` on, those `changed` in the `increments` since, the
`parse_budget` and `sample_tokens`, and whether the model `grows` by increments at all.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from termloom_services.analysis.tokens import sentence_keys
from termloom_services.annotation import Tokens
from termloom_services.arrays.groups import positions_in, shared_positions, sorted_distinct
from termloom_services.arrays.ranges import even_runs
from termloom_services.building.drafts import Draft
from termloom_services.building.texts import SENTENCES
from termloom_services.pieces import Catalog, Pieces
from termloom_shared.errors import LimitExceeded
from termloom_shared.plain import SAMPLE_TOKENS, Json

MOST_POSITIONS = 2_000_000_000  # They have 32 bits.
MOST_CHANGE = 0.2  # Of the tokens that were trained on.

_content, _annotated = itemgetter("content"), itemgetter("content", "annotation")

_LEAST_KEPT = 0.25  # Of the tokens. With less, an increment would cost about as much as a training.
_OPEN_SHARE = 0.1  # Of a segment's size. A smaller one takes in the shards that follow it.


def refuse_past_limit(count: int, what: str) -> None:
    if count > MOST_POSITIONS:
        raise LimitExceeded(
            "corpus_too_large",
            f"The corpus has {count:,} {what}, and a model holds {MOST_POSITIONS:,}. Divide it.",
        )


def plan_training(
    language: str,
    shards: Sequence[Json],
    settings: Json,
    parse_budget: int | None,
    segment_tokens: int,
    sample_tokens: int = SAMPLE_TOKENS,
) -> Draft:
    tokens = _size(shards)
    refuse_past_limit(tokens, "tokens")
    segments = _new_segments(shards, segment_tokens)
    grows = tokens > segment_tokens and not settings.get("quick")
    history = {"trained": tokens, "changed": 0, "increments": 0, "parse_budget": parse_budget, "grows": grows}
    history["sample_tokens"] = sample_tokens
    return Draft(Catalog(language, settings, segments, {}, history), list(range(len(segments))))


def plan_update(previous: Pieces, training: Draft, segment_tokens: int, *, full: bool) -> Draft | None:
    """An increment in place of the `training`, if that will do. None if the previous model will."""
    old, new = previous.catalog, training.catalog
    had, shards = _shards(old), _shards(new)
    if (old.language, old.settings) != (new.language, new.settings):
        return training
    if list(map(_annotated, had)) == list(map(_annotated, shards)) and not (
        full and old.history["increments"]
    ):
        return None
    changed = old.history["changed"] + _changed_tokens(had, shards)
    may_grow = (
        old.history["grows"] and new.history["grows"] and changed <= MOST_CHANGE * old.history["trained"]
    )
    if full or not may_grow or old.history["parse_budget"] != new.history["parse_budget"]:
        return training
    if list(map(_content, had)) == list(map(_content, shards)):
        return None  # Sentences that a relation has had parsed wait for the next training.

    present = set(map(_content, shards))
    kept = {at for at, one in enumerate(old.segments) if present.issuperset(map(_content, one["shards"]))}
    if _size([shard for at in kept for shard in old.segments[at]["shards"]]) < _LEAST_KEPT * _size(had):
        return training
    kept -= _opened(old, shards, kept, segment_tokens)
    kept -= _heirs(previous, shards, kept)
    segments = list(_segments(old, shards, kept, segment_tokens))
    history = old.history | {"changed": changed, "increments": old.history["increments"] + 1}
    added = [number for number, segment in enumerate(segments) if not segment["pieces"]]
    removed = sorted(set(range(len(old.segments))) - kept)
    return Draft(Catalog(new.language, new.settings, segments, {}, history), added, old, removed)


def _segments(old: Catalog, shards: list[Json], kept: set[int], segment_tokens: int) -> Iterator[Json]:
    holder = _holders(old, kept)
    for number, run in groupby(shards, lambda shard: holder.get(shard["content"])):
        if number is None:
            yield from _new_segments(list(run), segment_tokens)
        else:
            yield old.segments[number]


def _new_segments(shards: Sequence[Json], segment_tokens: int) -> list[Json]:
    runs = even_runs(np.array([shard["size"] for shard in shards], np.int64), segment_tokens)
    return [{"shards": [shards[number] for number in run], "pieces": {}} for run in runs]


def _opened(old: Catalog, shards: list[Json], kept: set[int], segment_tokens: int) -> set[int]:
    """The small segments that new shards follow, so that many small uploads do not make as many segments."""
    holder = _holders(old, kept)
    numbers = [holder.get(shard["content"]) for shard in shards]
    followed = {one for one, following in pairwise(numbers) if one is not None and following is None}
    return {one for one in followed if _size(old.segments[one]["shards"]) < _OPEN_SHARE * segment_tokens}


def _heirs(previous: Pieces, shards: list[Json], kept: set[int]) -> set[int]:
    """The segments with the next copy of a sentence whose first copy is gone, and which must now count."""
    removed = previous.all(SENTENCES, sorted(set(range(len(previous))) - kept))
    if not removed:
        return set()
    holder = _holders(previous.catalog, kept)
    new = previous.open(Tokens, [shard["tokens"] for shard in shards if shard["content"] not in holder])
    lost = np.concatenate([one.counted.without_zeros().keys for one in removed])
    still_there = sorted_distinct(np.concatenate([lost[:0], *map(sentence_keys, new)]))
    lost, heirs = np.sort(lost[positions_in(still_there, lost) < 0]), set()
    for number, sentences in zip(sorted(kept), previous.all(SENTENCES, sorted(kept)), strict=True):
        if len(found := shared_positions(lost, sentences.counted.keys)[0]):
            lost = np.delete(lost, found)
            heirs.add(number)
    return heirs


def _holders(old: Catalog, kept: set[int]) -> dict[str, int]:
    return {shard["content"]: number for number in kept for shard in old.segments[number]["shards"]}


def _changed_tokens(had: list[Json], shards: list[Json]) -> int:
    """A shard that loses documents keeps its position."""
    sizes = Counter({shard["position"]: shard["size"] for shard in shards})
    sizes.subtract({shard["position"]: shard["size"] for shard in had})
    return sum(map(abs, sizes.values()))


def _shards(catalog: Catalog) -> list[Json]:
    return [shard for segment in catalog.segments for shard in segment["shards"]]


def _size(shards: Sequence[Json]) -> int:
    return sum(shard["size"] for shard in shards)
