"""Indexes a relation's candidates once, so that learning is arithmetic on one sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack

from termloom_services.annotation import Text
from termloom_services.arrays.groups import best_of, first_equal, numbered, pair_keys
from termloom_services.arrays.keys import mix
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.records import join_rows
from termloom_services.arrays.strings import encode, take_chunked
from termloom_services.corpus.abbreviations import AbbreviationPairs, Abbreviations
from termloom_services.corpus.short_forms import ShortForms
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.batches import SideFinder, describe_batch
from termloom_services.relations.candidates.clauses import Clauses
from termloom_services.relations.candidates.compounds import split_compounds
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.groups import Groups
from termloom_services.relations.candidates.mention_ids import mention_keys
from termloom_services.relations.candidates.naming import Naming
from termloom_services.relations.candidates.spans import ArgumentSpans, known_spans, possible_sentences
from termloom_services.results.mentions import Mentions, Side
from termloom_services.results.tagged import Tagged
from termloom_shared.errors import LimitExceeded
from termloom_shared.plain import Json, Progress, no_progress

MAX_CANDIDATES = 1_000_000
_SENTENCES_AT_ONCE = 5_000


@dataclass(frozen=True)
class Candidates:
    """Every pair of a possible head and tail in one sentence, with its features. Arrays have a value each."""

    mentions: Mentions
    head_token: np.ndarray  # int32: the head's last token in the corpus.
    tail_token: np.ndarray
    head_confidence: np.ndarray  # float32: the chance that the span is a head at all; 1 for a listed member.
    tail_confidence: np.ndarray
    head_extent: np.ndarray  # int8: see Extent.
    tail_extent: np.ndarray
    member_keys: np.ndarray  # uint64 for each of `mentions.members`, the same in new text.
    original: np.ndarray  # int32: the first candidate with the same sentence and spans; often itself.
    features: csr_array
    feature_keys: np.ndarray  # uint64 a column of `features`.
    cues: np.ndarray  # float32, a column for each of CUE_PRIORS.
    clauses: Clauses
    lexicalised: np.ndarray  # bool a pattern: see ArgumentPairs.lexicalised.
    heads: Groups
    tails: Groups
    pairs: Groups
    capacity: float  # The share of candidates that could hold if no argument took part twice.
    arguments: list[Json]  # The head's and the tail's Argument.
    verbs: list[str]  # See Excerpt.
    abbreviations: Abbreviations  # The corpus's, which hold in new text too.

    def __len__(self) -> int:
        return len(self.mentions)

    @property
    def groups(self) -> tuple[Groups, Groups, Groups]:
        return self.heads, self.tails, self.pairs

    @property
    def argument_confidence(self) -> np.ndarray:
        return self.head_confidence * self.tail_confidence

    def with_confidence(self, head: np.ndarray, tail: np.ndarray) -> "Candidates":
        capacity = _capacity(self.mentions, head, tail)
        return replace(self, head_confidence=head, tail_confidence=tail, capacity=capacity)

    @property
    def is_original(self) -> np.ndarray:
        return self.original == np.arange(len(self))


@dataclass(frozen=True)
class DescribedPairs:
    """The candidates of one text, with all that can be said of each without the others."""

    columns: pa.Table  # From `describe_batch`, with `id` and `content` from `mention_keys`.
    cues: np.ndarray
    features: csr_array
    feature_keys: np.ndarray
    sentences: pa.Table  # See Mentions. The column `sentence` has rows of this.
    abbreviations: Abbreviations
    borrowed: list[str]  # See ShortForms.


def sentences_with(text: Text, sides: Sequence[Argument], known: Sequence[ArgumentSpans]) -> np.ndarray:
    head, tail = (possible_sentences(text, *side) for side in zip(sides, known, strict=True))
    return np.flatnonzero(head & tail)


def index_candidates(
    text: Text,
    words: Words,
    sides: Sequence[Argument],
    tagged: Sequence[Tagged] = (),
    verbs: Sequence[str] = (),
    **options: Any,
) -> Candidates:
    """Of a single text. See `describe_pairs`."""
    return join_pairs([describe_pairs(text, words, sides, tagged, verbs, **options)], sides, verbs, [0], [0])


def describe_pairs(
    text: Text,
    words: Words,
    sides: Sequence[Argument],
    tagged: Sequence[Tagged],
    verbs: Sequence[str],
    sentences: np.ndarray | None = None,
    *,
    progress: Progress = no_progress,
    judged: Sequence[list[int]] = (),
    corpus: tuple[Words, AbbreviationPairs | None] | None = None,
) -> DescribedPairs:
    """In all the sentences that hold the head and the tail, which are the `sides`, unless some are named.

    `judged`: see `locate_judged`. For new text or a segment, `corpus` says what its arguments are called.
    """
    known = known_spans(text, words, sides, tagged)
    spans = np.array(judged, np.int64).reshape(-1, 5)[:, [[0, 1, 2], [0, 3, 4]]]
    if sentences is None:
        sentences = np.union1d(sentences_with(text, sides, known), spans[:, 0, 0])
    vocabulary, elsewhere = corpus or (words, None)
    short_forms = ShortForms(text, words, elsewhere)
    finders = [
        SideFinder(side, own, _judged_spans(spans, sides, place), Naming(vocabulary, short_forms, side))
        for place, (side, own) in enumerate(zip(sides, known, strict=True))
    ]
    parts, size, done = [], 0, 0
    for batch in np.split(sentences, range(_SENTENCES_AT_ONCE, len(sentences), _SENTENCES_AT_ONCE)):
        progress(done, len(sentences))
        copied, source = split_compounds(text, batch)
        parts.append(describe_batch(Excerpt(copied, list(verbs)), batch, source, *finders))
        parts[-1]["feature_row"] += size
        size, done = size + len(parts[-1]["sentence"]), done + len(batch)
        _refuse_too_many(size)
    joined = {
        name: (pa.concat_arrays if isinstance(value, pa.Array) else np.concatenate)(
            [part[name] for part in parts]
        )
        for name, value in parts[0].items()
    }
    return _described(text, joined, short_forms)


def join_pairs(
    texts: Sequence[DescribedPairs],
    sides: Sequence[Argument],
    verbs: Sequence[str],
    first_tokens: Sequence[int],
    first_sentences: Sequence[int],
) -> Candidates:
    """The last two say where each text starts in the corpus."""
    sizes = [len(one.columns) for one in texts]
    _refuse_too_many(sum(sizes))
    table = pa.concat_tables([one.columns for one in texts], promote_options="permissive")
    columns = {
        name: one.to_numpy() if pa.types.is_primitive(one.type) else one.combine_chunks()
        for name, one in zip(table.column_names, table.columns, strict=True)
    }
    first_rows = offsets_of(np.array([len(one.sentences) for one in texts])).tolist()
    shifts = {"sentence": first_rows, "head_token": first_tokens, "tail_token": first_tokens}
    for name, firsts in shifts.items():
        columns[name] = columns[name] + np.repeat(np.array(firsts[: len(texts)], np.int32), sizes)
    keys, columns["features"] = _stacked_features(texts)
    columns["cues"] = np.concatenate([one.cues for one in texts])
    defined = [
        replace(one.abbreviations, sentence=one.abbreviations.sentence + first)
        for one, first in zip(texts, first_sentences, strict=False)
    ]
    sentences = pa.concat_tables([one.sentences for one in texts])
    return _assembled(columns, sentences, keys, sides, list(verbs), join_rows(defined))


def _refuse_too_many(size: int) -> None:
    if size > MAX_CANDIDATES:
        raise LimitExceeded(
            "too_many_candidates",
            f"Heads and tails meet in more than {MAX_CANDIDATES:,} places. Use smaller sets, "
            "entity types in place of any term, or a rarer verb.",
        )


def _stacked_features(texts: Sequence[DescribedPairs]) -> tuple[np.ndarray, csr_array]:
    """The keys of all their columns, and all their rows."""
    keys, column = numbered(np.concatenate([one.feature_keys for one in texts]))
    firsts = offsets_of(np.array([len(one.feature_keys) for one in texts]))
    renumbered = [
        csr_array((own.data, column[first:][own.indices], own.indptr), (own.shape[0], len(keys)))
        for own, first in zip((one.features for one in texts), firsts, strict=False)
    ]
    matrix = vstack(renumbered, "csr")
    matrix.sort_indices()
    return keys, matrix


def _judged_spans(spans: np.ndarray, sides: Sequence[Argument], place: int) -> ArgumentSpans:
    """A closed list has its members alone."""
    own = spans if sides[0] == sides[1] else spans[:, place]
    return ArgumentSpans.at(*own[: 0 if sides[place].is_closed else None].reshape(-1, 3).T)


def _described(text: Text, columns: dict[str, Any], short_forms: ShortForms) -> DescribedPairs:
    used, sentence = np.unique(columns["sentence"], return_inverse=True)
    documents = take_chunked(text.documents, text.tokens.document_of(used))
    origin = text.tokens.start[text.tokens.sentence_starts[used]]
    table = pa.table(
        {
            "document": documents["id"],
            "meta": documents["meta"],
            "start": origin,
            "text": take_chunked(text.tokens.sentences, used),
        }
    )
    bounds = (
        columns[name] - origin[sentence] for name in ("head_start", "head_end", "tail_start", "tail_end")
    )
    ids, content = mention_keys(table["document"].to_pylist(), table["text"].to_pylist(), sentence, bounds)
    keys, column = numbered(columns.pop("feature_key"))
    entries = columns.pop("feature_value"), (columns.pop("feature_row"), column)
    cues, matrix = columns.pop("cues"), csr_array(entries, (len(ids), len(keys)))
    flat = pa.table(columns | {"sentence": sentence.astype(np.int32), "id": ids, "content": content})
    return DescribedPairs(flat, cues, matrix, keys, table, short_forms.defined, sorted(short_forms.borrowed))


def _assembled(
    columns: dict[str, Any],
    table: pa.Table,
    keys: np.ndarray,
    sides: Sequence[Argument],
    verbs: list[str],
    abbreviations: Abbreviations,
) -> Candidates:
    sentence, size = columns["sentence"], len(columns["sentence"])
    original = first_equal(columns["content"]).astype(np.int32)

    member_keys, member = numbered(np.concatenate([columns["head_member"], columns["tail_member"]]))
    names, as_written = (
        pa.concat_arrays([columns[f"head_{one}"], columns[f"tail_{one}"]]) for one in ("name", "written")
    )
    spellings, written = encode(as_written)
    pattern_ids, pattern = numbered(columns["pattern"])
    mentions = Mentions(
        columns["id"],
        sentence,
        Side(columns["head_start"], columns["head_end"], member[:size], written[:size]),
        Side(columns["tail_start"], columns["tail_end"], member[size:], written[size:]),
        columns["assertion"],
        pattern,
        table,
        _commonest(member, names, pc.equal(names, as_written).to_numpy(zero_copy_only=False)),
        spellings,
        pattern_ids,
        _commonest(pattern, columns["phrase"]),
    )
    head, tail = columns["head_member"], columns["tail_member"]
    return Candidates(
        mentions,
        columns["head_token"],
        columns["tail_token"],
        columns["head_confidence"],
        columns["tail_confidence"],
        columns["head_extent"],
        columns["tail_extent"],
        member_keys,
        original,
        columns["features"],
        keys,
        columns["cues"],
        Clauses(**{name: columns[f"clause:{name}"] for name in Clauses.__annotations__}),
        np.bincount(pattern, columns["lexicalised"], len(pattern_ids)) > 0,
        Groups.of(head, sentence[original]),
        Groups.of(tail, sentence[original]),
        Groups.of(mix(head, tail), sentence[original]),
        _capacity(mentions, columns["head_confidence"], columns["tail_confidence"]),
        [side.as_json() for side in sides],
        verbs,
        abbreviations,
    )


def _capacity(mentions: Mentions, head_confidence: np.ndarray, tail_confidence: np.ndarray) -> float:
    """Among those whose arguments are right."""
    heads, tails = (pair_keys(mentions.sentence, side.start) for side in (mentions.head, mentions.tail))

    def in_sentences(spans: np.ndarray, confidence: np.ndarray) -> np.ndarray:
        distinct, first = np.unique(spans, return_index=True)
        return np.bincount(distinct >> 32, confidence[first])

    fewer = np.minimum(in_sentences(heads, head_confidence), in_sentences(tails, tail_confidence))
    either = np.bincount(np.union1d(heads, tails) >> 32)
    held = np.minimum(fewer, (either // 2).clip(1)).sum()
    return float(min(held / max(head_confidence.astype(float) @ tail_confidence, 1), 1))


def _commonest(groups: np.ndarray, texts: pa.Array, counted: np.ndarray | None = None) -> pa.Array:
    """Each group's commonest text, and the shortest of those."""
    _, usage = numbered(pair_keys(groups, encode(texts)[1]))
    votes = np.bincount(usage, counted)[usage]
    return texts.take(best_of(groups, votes + 1 / (2 + pc.utf8_length(texts).to_numpy())))
