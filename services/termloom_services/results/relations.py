"""Reads a learned relation: its mentions, its distinct pairs and its patterns."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import among, fold_all
from termloom_services.corpus.filters import matching_documents
from termloom_services.results.mentions import (
    JUDGEMENTS,
    Assertion,
    Mentions,
    Scores,
    Side,
    as_keys,
    describe_mentions,
    is_pattern_id,
    judged_assertions,
    pattern_id,
)
from termloom_shared.plain import Json
from termloom_shared.spelling import fold

_EXAMPLES = 3
_BATCH = 5_000


@dataclass(frozen=True)
class Selection:
    """A filter on a relation's mentions."""

    min_confidence: float | None = None  # Default: the relation's cut-off.
    negated: bool = False
    pattern: str | None = None
    head: str | None = None
    tail: str | None = None
    where: Json = field(default_factory=dict)


def selected_rows(mentions: Mentions, scores: Scores, selection: Selection) -> np.ndarray:
    """The surest first. What a person rejected is never among them."""
    least = scores.cutoff if selection.min_confidence is None else selection.min_confidence
    chosen = (scores.confidence >= np.float32(least)) & (scores.verdict >= 0) & ~scores.mirrored
    if not selection.negated:
        chosen &= judged_assertions(mentions, scores) != Assertion.NEGATED
    if selection.pattern:
        chosen &= (mentions.pattern_ids == as_keys([selection.pattern]))[mentions.pattern]
    head, tail = mentions.head, mentions.tail
    named = _named(mentions, head, selection.head) & _named(mentions, tail, selection.tail)
    if scores.symmetric:
        named |= _named(mentions, tail, selection.head) & _named(mentions, head, selection.tail)
    chosen &= named
    if selection.where:
        chosen &= matching_documents(mentions.sentences, selection.where)[mentions.sentence]
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(-scores.confidence[rows], kind="stable")]


def _named(mentions: Mentions, side: Side, name: str | None) -> np.ndarray:
    if not name:
        return np.ones(len(mentions), bool)
    member, written = (among(fold_all(one), [fold(name)]) for one in (mentions.members, mentions.spellings))
    return member[side.member] | written[side.written]


def pair_table(mentions: Mentions, scores: Scores, rows: np.ndarray) -> pa.Table:
    """A row for each pair of members among `rows`, best attested first. Negated mentions count apart."""
    assertion = judged_assertions(mentions, scores)
    rows = rows[np.argsort(assertion[rows], kind="stable")]
    table = pa.table(
        {
            "pair": scores.pair(mentions)[rows],
            "negated": assertion[rows] == Assertion.NEGATED,
            "row": rows,
            "document": mentions.sentences["document"].take(mentions.sentence[rows]),
            "confidence": scores.confidence[rows],
            "confirmed": scores.verdict[rows] > 0,
        }
    )
    totals = [
        ("row", "first"),
        ("row", "count"),
        ("document", "count_distinct"),
        ("confidence", "max"),
        ("confirmed", "any"),
    ]
    grouped = table.group_by(["pair", "negated"], use_threads=False).aggregate(totals)
    return grouped.sort_by(
        [(name, "descending") for name in ("confirmed_any", "document_count_distinct", "confidence_max")]
    )


def describe_pairs(mentions: Mentions, scores: Scores, pairs: pa.Table) -> Iterator[Json]:
    for batch in pairs.to_batches(_BATCH):
        examples = describe_mentions(mentions, scores, batch["row_first"].to_numpy())
        for pair, example in zip(batch.to_pylist(), examples, strict=True):
            yield {
                "head": example["head"]["member"],
                "tail": example["tail"]["member"],
                "mentions": pair["row_count"],
                "documents": pair["document_count_distinct"],
                "confidence": round(pair["confidence_max"], 4),
                "assertion": example["assertion"],
                "confirmed": pair["confirmed_any"],
                "document": example["document"],
                "sentence": example["sentence"],
            }


def selected_patterns(mentions: Mentions, scores: Scores, status: str, judged: list[str]) -> np.ndarray:
    """Those most worth judging ("open"), behind the result ("found"), or judged."""
    size = len(mentions.pattern_ids)
    if status == "open":
        weight = scores.pattern_worth * ~np.isin(mentions.pattern_ids, as_keys(judged))
    elif status == "found":
        weight = np.bincount(mentions.pattern[selected_rows(mentions, scores, Selection())], minlength=size)
    else:
        weight = np.bincount(mentions.pattern, minlength=size) * (scores.pattern_verdict != 0)
    patterns = np.flatnonzero((weight > 0) & (mentions.pattern_ids != 0))
    return patterns[np.argsort(-weight[patterns], kind="stable")]


def describe_patterns(mentions: Mentions, scores: Scores, patterns: np.ndarray) -> Iterator[Json]:
    """Each with short examples of different pairs."""
    rows = np.flatnonzero(np.isin(mentions.pattern, patterns))
    length = pc.binary_length(mentions.sentences["text"]).to_numpy()[mentions.sentence[rows]]
    rows = rows[np.lexsort((length, mentions.assertion[rows], mentions.pattern[rows]))]
    bounds, pair = offsets_of(np.bincount(mentions.pattern[rows])), scores.pair(mentions)
    for pattern in patterns:
        own = rows[bounds[pattern] : bounds[pattern + 1]]
        distinct = np.sort(np.unique(pair[own], return_index=True)[1])
        yield {
            "id": pattern_id(int(mentions.pattern_ids[pattern])),
            "phrase": mentions.phrases[pattern].as_py(),
            "mentions": len(own),
            "pairs": len(distinct),
            "confidence": round(float(scores.confidence[own].mean()), 4),
            "judgement": JUDGEMENTS[int(scores.pattern_verdict[pattern])],
            "examples": list(describe_mentions(mentions, scores, own[distinct[:_EXAMPLES]])),
        }


def open_questions(mentions: Mentions, scores: Scores, judged: list[str]) -> np.ndarray:
    """Without those that have been judged since the scores were learned."""
    rows, keys = scores.questions, as_keys(judged)
    return rows[
        ~np.isin(mentions.id[rows], keys) & ~np.isin(mentions.pattern_ids[mentions.pattern[rows]], keys)
    ]


def judged_subjects(mentions: Mentions, scores: Scores, ids: list[str]) -> dict[str, Json]:
    """A short description for each id that names a mention or a pattern."""
    keys = as_keys([one for one in ids if is_pattern_id(one)])
    subjects: dict[str, Json] = {
        str(pattern_id(int(mentions.pattern_ids[pattern]))): {"phrase": mentions.phrases[pattern].as_py()}
        for pattern in np.flatnonzero(np.isin(mentions.pattern_ids, keys[keys != 0]))
    }
    rows = np.flatnonzero(np.isin(mentions.id, as_keys([one for one in ids if not is_pattern_id(one)])))
    for mention in describe_mentions(mentions, scores, rows):
        sides = {side: mention[side]["text"] for side in ("head", "tail")}
        subjects[mention["id"]] = {"document": mention["document"], **sides, "phrase": mention["pattern"]}
    return subjects
