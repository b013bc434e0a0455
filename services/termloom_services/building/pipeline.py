"""The order of a build's steps. Those of one stage run side by side."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from termloom_services.building import late, links, profiles, profiling, terms, texts, vectors, words
from termloom_services.building.drafts import Draft, StepTask, Workshop
from termloom_services.corpus.segments import WORD_TABLE
from termloom_services.pieces import Catalog, Pieces
from termloom_services.sets.profiles import blocks

_ADDED_A_PARTITION, _SEGMENTS_A_PARTITION = 4, 100
_KEPT_A_SEARCH = 50  # Segments.
_BLOCKS_A_PARTITION = 2
_TERMS_A_PARTITION = 150_000
_ADDED_A_LINKING = 6  # Segments.


def build(workshop: Workshop, draft: Draft) -> Catalog:
    return describe_terms(workshop, index_corpus(workshop, draft)).finished()


def index_corpus(workshop: Workshop, draft: Draft) -> Draft:
    """Makes the text, the words and the terms."""
    stages = _Stages(workshop, draft)
    added, kept = draft.added, draft.kept
    partitions = max(
        -(-len(added) // _ADDED_A_PARTITION), -(-len(draft.catalog.segments) // _SEGMENTS_A_PARTITION)
    )

    stages.run("assembling", _each(texts.take_census, added))
    stages.run("merging counts", _split(texts.sum_census, partitions))
    if added:
        stages.run("tagging", _each(texts.tag_segment, added))
        stages.run("merging words", _split(words.sum_words, partitions))
        stages.run("deciding words", _split(words.decide))
        stages.run("proposing terms", _each(words.read_segment, added))
    else:
        stages.inherit(WORD_TABLE)
    stages.run(
        "choosing terms",
        _split(terms.choose_candidates, partitions * bool(added)),
        _split(words.sum_forms, partitions),
    )
    stages.run("numbering forms", _split(words.number_forms), _split(terms.prepare_scan, bool(added)))
    searches = -(-len(kept) // _KEPT_A_SEARCH) * bool(added)
    stages.run("finding terms", _split(late.search_kept, searches), _each(terms.scan_segment, added))
    stages.run("finding new terms", _split(late.record_late, draft.is_increment))
    stages.run("describing terms", _split(terms.describe, partitions))
    stages.run("ranking terms", _split(terms.rank))
    return stages.draft


def describe_terms(workshop: Workshop, draft: Draft) -> Draft:
    """Makes the terms' profiles and links."""
    stages, history, settings = _Stages(workshop, draft), draft.catalog.history, draft.catalog.settings
    stages.inherit(blocks.WORD_VECTORS, blocks.PROJECTION, profiles.SPACE)
    stages.inherit(
        blocks.SPARSE_BLOCKS, blocks.DENSE_BLOCKS, blocks.FEATURE_POSTINGS, less=history.get("open_block", 0)
    )
    stages.inherit(links.TRIGGERS)
    linkings = max(1, -(-len(draft.added) // _ADDED_A_LINKING))
    learns = not settings.get("quick")
    trains = learns and not draft.is_increment
    stages.run(
        "training",
        _split(vectors.train, trains),
        _split(vectors.fit_encoder, trains and bool(settings.get("encoder"))),
        _split(links.note_changes, linkings),
        _split(links.link_spellings),
        _split(profiling.plan_profiles),
    )
    plan = Pieces(stages.draft.catalog, workshop.shelf).one(profiling.PROFILE_PLAN)
    count, ties = len(plan.bounds) - 1, 1 + len(plan.described) // _TERMS_A_PARTITION
    partitions = -(-count // _BLOCKS_A_PARTITION)

    stages.run(
        "tying terms",
        _split(profiling.tie, ties),
        _each(vectors.find_themes, draft.added if learns else ()),
        _split(links.link_short_forms, linkings),
    )
    stages.run(
        "counting features",
        _split(profiling.join_ties),
        _split(profiles.count, count),
        _split(links.link_terms, linkings),
    )
    stages.run("merging features", _split(profiles.sum_features, partitions), _split(links.settle))
    if count:
        stages.run("fitting the space", _split(profiles.assign_columns))
    else:
        stages.inherit(blocks.FEATURE_COLUMNS)
    stages.run("weighing features", _split(profiles.weigh, count))
    stages.run("embedding terms", _split(profiles.embed, count), _split(profiles.invert, partitions))
    stages.run("finishing", _split(profiles.finish))
    is_open = draft.is_increment and count == 1 and len(plan.ids) <= profiling.OPEN_BLOCK_ROWS
    return replace(
        stages.draft, catalog=replace(stages.draft.catalog, history=history | {"open_block": int(is_open)})
    )


class _Stages:
    def __init__(self, workshop: Workshop, draft: Draft) -> None:
        self._workshop, self.draft = workshop, draft

    def run(self, stage: str, *groups: Sequence[StepTask]) -> None:
        if tasks := [task for group in groups for task in group]:
            self.draft = self.draft.with_results(tasks, self._workshop.run(stage, self.draft, tasks))

    def inherit(self, *pieces: Any, less: int = 0) -> None:
        self.draft = self.draft.inheriting(*pieces, less=less)


def _each(step: Callable[..., Any], segments: Iterable[int]) -> list[StepTask]:
    return [StepTask(f"{step.__module__}:{step.__name__}", number) for number in segments]


def _split(step: Callable[..., Any], partitions: int = 1) -> list[StepTask]:
    return [task._replace(of=int(partitions)) for task in _each(step, range(partitions))]
