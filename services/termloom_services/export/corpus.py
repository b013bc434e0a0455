"""A corpus as JSON Lines and, a run of sentences at a time, as CRAFT's cleaned text and as CoNLL-U."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Dep, Entity, Pos, Text, Tokens
from termloom_services.arrays.masks import after
from termloom_services.arrays.strings import strings, take_chunked
from termloom_services.corpus.cleaned import cleaned_tokens
from termloom_services.corpus.documents import document_rows
from termloom_services.corpus.filters import matching_sentences
from termloom_services.export.delimited import jsonl_chunks, text_chunks
from termloom_shared.plain import BLOCK_BREAK, Json

_CLEANED_RUN, _CONLLU_RUN = 3_000_000, 200_000  # Tokens.
_POS = [pos.name if pos else "_" for pos in Pos]
_RENAMED = {Dep.NONE: "_", Dep.NEG: "advmod", Dep.PRT: "compound:prt"}
_RELATIONS = [_RENAMED.get(dep, dep.name.lower().replace("_", ":")) for dep in Dep]
# By whether a space follows, whether the token begins its entity, and the entity's kind.
_MISC = [
    "|".join(filter(None, [f"NER={mark}-{kind.name}" if kind else "", spacing])) or "_"
    for spacing in ("", "SpaceAfter=No")
    for mark in "IB"
    for kind in Entity
]


def documents_jsonl(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    backslash = rb"\\"  # An n after it is a letter.
    for chunk in jsonl_chunks(chain.from_iterable(map(_annotated_rows, tables))):
        yield backslash.join(piece.replace(rb"\n", BLOCK_BREAK.encode()) for piece in chunk.split(backslash))


def _annotated_rows(table: pa.Table) -> list[Json]:
    rows = document_rows(table, orjson.Fragment)
    for row, annotation in zip(rows, table["conllu"].to_pylist(), strict=True):
        if annotation:
            row["conllu"] = annotation
    return rows


def cleaned_text(text: Text, stop_words: Sequence[str], where: Json) -> Iterator[bytes]:
    wanted = matching_sentences(text, where)
    for first, last in _runs(text.tokens, wanted, _CLEANED_RUN):
        tokens = _slice(text.tokens, first, last)
        cleaned = cleaned_tokens(replace(text, tokens=tokens), stop_words)
        contexts = pa.LargeListArray.from_arrays(cleaned.context_starts, cleaned.words.take(cleaned.word))
        kept = wanted[first + tokens.sentence_of(cleaned.token[cleaned.context_starts[:-1]])]
        lines = pc.binary_join(contexts.filter(kept), _text(" "))
        yield from text_chunks(f"{line}\n" for line in lines.to_pylist())


def conllu_text(text: Text, where: Json) -> Iterator[bytes]:
    """What the analyzer has not computed for a sentence stays blank."""
    wanted = matching_sentences(text, where)
    for first, last in _runs(text.tokens, wanted, _CONLLU_RUN):
        sentences = zip(_comments(text, first, last), _word_lines(text, first, last), strict=True)
        yield from text_chunks(f"{head}{body}\n\n" for head, body in compress(sentences, wanted[first:last]))


def _runs(tokens: Tokens, wanted: np.ndarray, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of sentences that part no block."""
    opens = np.append(tokens.opens_block, True)
    earliest = np.searchsorted(tokens.sentence_starts, np.arange(0, len(tokens.form), size))
    cuts = np.unique([0, *(one + opens[one:].argmax() for one in earliest), len(wanted)]).tolist()
    return ((first, last) for first, last in pairwise(cuts) if wanted[first:last].any())


def _slice(tokens: Tokens, first: int, last: int) -> Tokens:
    starts = tokens.sentence_starts[first : last + 1]
    span, documents = slice(starts[0], starts[-1]), tokens.document_of(np.array([first, last - 1]))
    return Tokens(
        forms=tokens.forms,
        form=tokens.form[span],
        start=tokens.start[span],
        end=tokens.end[span],
        sentences=tokens.sentences[first:last],
        sentence_starts=starts - starts[0],
        document_starts=np.clip(
            tokens.document_starts[documents[0] : documents[1] + 2] - first, 0, last - first
        ),
        opens_block=tokens.opens_block[first:last],
    )


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def _comments(text: Text, first: int, last: int) -> Iterator[str]:
    numbers = np.arange(first, last)
    owners = text.tokens.document_of(numbers)
    documents = take_chunked(text.documents, owners)
    for number, place, id, meta, opens, sentence in zip(
        numbers.tolist(),
        (numbers - text.tokens.document_starts[owners]).tolist(),
        documents["id"].to_pylist(),
        documents["meta"].to_pylist(),
        text.tokens.opens_block[first:last].tolist(),
        text.tokens.sentences[first:last].to_pylist(),
        strict=True,
    ):
        heading = "" if place else f"# newdoc id = {' '.join(id.splitlines())}\n"
        if not place and meta not in (None, "{}"):
            heading += f"# meta = {' '.join(meta.splitlines())}\n"
        heading += "# newpar\n" * opens
        yield f"{heading}# sent_id = {number + 1}\n# text = {unicodedata.normalize('NFC', sentence)}\n"


def _word_lines(text: Text, first: int, last: int) -> list[str]:
    tokens = _slice(text.tokens, first, last)
    span = slice(*text.tokens.sentence_starts[[first, last]])
    number = np.arange(len(tokens.form)) - tokens.per_token(tokens.sentence_starts[:-1]) + 1
    tagged, parsed, named = (
        tokens.per_token(layer.covered[first:last]) for layer in (text.tags, text.parses, text.entities)
    )
    # The words of a multi-word token, such as "zum", all have its span.
    shares_span = np.append(False, (np.diff(tokens.start) == 0) & (np.diff(tokens.end) == 0)) & (number > 1)
    in_group = shares_span | after(shares_span)
    last_of_document = np.zeros(len(number), bool)
    last_of_document[tokens.sentence_starts[tokens.document_starts] - 1] = True
    glued = (after(tokens.start) == tokens.end) & ~last_of_document
    kind = text.entities.kind[span] * named
    head = text.parses.head[span].astype(np.int64)

    def column(values: pa.Array, known: np.ndarray | None = None) -> pa.Array:
        values = values.cast(pa.large_string())
        return values if known is None else pc.if_else(known, values, _text("_"))

    lemmas = column(take_chunked(text.tags.lemmas, text.tags.lemma[span]))
    lines = pc.binary_join_element_wise(
        column(pa.array(number)),
        column(tokens.forms.take(tokens.form)),
        column(lemmas, tagged & (pc.binary_length(lemmas).to_numpy() > 0)),
        column(pa.array(_POS).take(text.tags.pos[span]), tagged),
        _text("_\t_"),
        column(pa.array(np.where(head, number + head, 0)), parsed),
        column(pa.array(_RELATIONS).take(text.parses.dep[span]), parsed),
        _text("_"),
        column(
            pa.array(_MISC).take(((glued & ~in_group) * 2 + text.entities.begins[span]) * len(Entity) + kind)
        ),
        _text("\t"),
    )
    if in_group.any():
        lines = _with_ranges(lines, tokens, number, in_group, shares_span, glued)
    return pc.binary_join(
        pa.LargeListArray.from_arrays(tokens.sentence_starts, lines), _text("\n")
    ).to_pylist()


def _with_ranges(
    lines: pa.Array,
    tokens: Tokens,
    number: np.ndarray,
    in_group: np.ndarray,
    shares_span: np.ndarray,
    glued: np.ndarray,
) -> pa.Array:
    opens, closes = in_group & ~shares_span, in_group & ~after(shares_span)
    ranges = []
    firsts = np.flatnonzero(opens)
    for first, last, owner in zip(firsts, np.flatnonzero(closes), tokens.sentence_of(firsts), strict=True):
        origin = tokens.start[first - number[first] + 1]
        sentence = tokens.sentences[int(owner)].as_py()
        surface = sentence[tokens.start[first] - origin : tokens.end[first] - origin] or "_"
        misc = "SpaceAfter=No" if glued[last] else "_"
        columns = [f"{number[first]}-{number[last]}", unicodedata.normalize("NFC", surface), *"_" * 7, misc]
        ranges.append("\t".join(columns) + f"\n{lines[int(first)].as_py()}")
    return pc.replace_with_mask(lines, opens, strings(ranges))
