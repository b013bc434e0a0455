"""CoNLL-U: each document keeps its annotation, beside a text that has its words in order."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import orjson

from termloom_services.reading.masking import Mask
from termloom_services.reading.plaintext import part_id
from termloom_services.reading.source import Items, Source
from termloom_shared import exact_json
from termloom_shared.plain import Document, Json, Skipped

_SENTENCES_A_PART = 500  # For files that mark no documents.
_NOT_A_WORD = re.compile(r"([0-9]+)([-.])([0-9]+)")  # A multi-word token, or an empty node.
_SPACING = re.compile(r"(?:^|\|)SpaceAfter=No(?:\||$)")


@dataclass
class _Draft:
    """A document whose sentences are still being read."""

    id: str
    marked: bool
    part_of: str | None = None
    has_paragraphs: bool = False
    pieces: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    size: int = 0
    meta: Json = field(default_factory=dict)


def read_conllu(source: Source) -> Items:
    draft, count = _Draft(source.name, marked=False), 1
    for number, block in enumerate(_sentence_blocks(source), 1):
        try:
            comments, text, _, _ = _sentence(block)
        except ValueError as error:
            yield source.skip("malformed_conllu", f"It is not valid CoNLL-U: {error}.", f"sentence {number}")
            continue
        opens = "newdoc" in comments or "newdoc id" in comments
        if opens or (not draft.marked and len(draft.sentences) == _SENTENCES_A_PART):
            if draft.sentences:
                yield _document(source, draft)
                count += 1
            named = comments.get("newdoc id")
            id, whole = (named, None) if named else part_id(source.name, count)
            draft = _Draft(id, marked=opens, part_of=whole)
            draft.meta = _meta(comments.get("meta") or "")
        paragraph = "newpar" in comments or "newpar id" in comments
        draft.has_paragraphs |= paragraph
        draft.size += len(text)
        if text and draft.size <= source.longest:
            draft.pieces += [" " if draft.has_paragraphs and not paragraph else "\n", text]
            draft.sentences.append(block)
    yield _document(source, draft)


def _document(source: Source, draft: _Draft) -> Document | Skipped:
    if draft.size > source.longest:
        return source.skip_too_long(draft.id)
    annotation = "".join(f"{sentence}\n\n" for sentence in draft.sentences)
    text = "".join(draft.pieces[1:])
    return annotated(
        source, source.document(draft.id, text, draft.meta, draft.id, draft.part_of), text, annotation
    )


def annotated(source: Source, made: Document | Skipped, text: str, annotation: str) -> Document | Skipped:
    """`text` is the document's before it was masked."""
    if isinstance(made, Skipped):
        return made
    return replace(
        made, conllu=masked_conllu(annotation, text, made.text, source.mask) if source.mask else annotation
    )


def is_annotation_of(annotation: str, text: str) -> bool:
    try:
        sentences = [_sentence(block)[1] for block in filter(None, annotation.split("\n\n"))]
    except ValueError:
        return False
    return _blanked(" ".join(sentences)) == _blanked(text)


def _blanked(text: str) -> str:
    """A mask also covers the spaces between words, which their annotation does not show."""
    return text.replace("*", " ").replace("\n", " ")


def _meta(comment: str) -> Json:
    """As Termloom's own export writes it."""
    with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
        if isinstance(meta := exact_json.loads(comment), dict) and exact_json.dumps(meta):
            return meta
    return {}


def _sentence_blocks(source: Source) -> Iterator[str]:
    lines: list[str] = []
    size = 0
    for line in source.lines():
        if line is None or (size := size + len(line)) > source.longest:
            raise source.too_long()
        if line.strip():
            lines.append(line.strip(" "))
        elif lines:
            yield "\n".join(lines)
            lines, size = [], 0
    if lines:
        yield "\n".join(lines)


def _sentence(block: str) -> tuple[dict[str, str], str, list[list[str]], list[slice]]:
    """Its comments, its text as the word lines spell it, and those lines with their spans in it."""
    lines = block.split("\n")
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    notes = (line[1:].partition("=") for line in lines if line.startswith("#"))
    comments = {key.strip(): value.strip() for key, _, value in notes}
    if any(len(row) != 10 or not row[1].strip() for row in rows):
        raise ValueError("a word's line needs ten columns, parted by tabs")
    others = [_NOT_A_WORD.fullmatch(row[0]) for row in rows]
    words = [row for row, other in zip(rows, others, strict=True) if not other]
    numbers = list(map(str, range(1, len(words) + 1)))
    if [word[0] for word in words] != numbers:
        raise ValueError("its words are not numbered from 1 up")
    if not {word[6] for word in words} <= {"_", "0", *numbers}:
        raise ValueError("a head lies outside the sentence")
    text, covered, spans = "", 0, []
    for row, other in zip(rows, others, strict=True):
        first, kind, last = other.groups() if other else (row[0], "-", row[0])
        if kind == "-" and int(first) > covered:
            span = slice(len(text), len(text) + len(row[1]))
            text += row[1] + ("" if _SPACING.search(row[9]) else " ")
            covered = int(last)
        spans.append(span if text else slice(0))
    return comments, text.rstrip(" "), rows, spans


def masked_conllu(annotation: str, text: str, masked: str, mask: Mask) -> str | None:
    """Masks each word as the document's `text` was `masked`. None if it is not that text's annotation."""
    blocks, done, blanked = [], -1, _blanked(text)
    for block in filter(None, annotation.split("\n\n")):
        try:
            _, sentence, rows, spans = _sentence(block)
            start = blanked.index(_blanked(sentence), done + 1)
        except ValueError:
            return None
        done = start + len(sentence)
        hidden = masked[start:done]
        for row, span in zip(rows, spans, strict=True):
            if hidden[span] != sentence[span]:
                row[1] = row[2] = hidden[span] if row[1] == sentence[span] else "*"
            elif row[2] != row[1]:
                row[2] = mask.text(row[2])
            # Comments and the last column may repeat what is masked, so they go.
            row[8:] = "_", "SpaceAfter=No" if _SPACING.search(row[9]) else "_"
        blocks.append("\n".join(map("\t".join, rows)) + "\n\n")
    return "".join(blocks)
