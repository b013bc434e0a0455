"""A JSON Lines export reads back unchanged."""

import json

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.export.corpus import documents_jsonl
from termloom_services.reading.blocks import blocks, blocks_in_place, tidy
from termloom_services.reading.documents import ReadOptions, read_documents
from termloom_shared import exact_json
from termloom_shared.plain import Document

PIECES = [
    "The dealer sold",
    "cocaine and",
    "heroin.",
    "well-",
    ",",
    " ",
    "\n",
    "\n\n",
    "\\",
    "n",
    "\\u000a",
    '"',
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1).map("".join)
CLEANED = st.builds(lambda clean, text: clean(text), st.sampled_from([tidy, blocks, blocks_in_place]), TEXTS)
PLAIN = st.none() | st.integers(-(10**40), 10**40) | st.floats(allow_nan=False, allow_infinity=False) | TEXTS
KEYS = st.sampled_from(["id", "text", "meta", "content", "part"]) | st.text(max_size=3)
META = st.dictionaries(
    KEYS, PLAIN | st.lists(PLAIN, max_size=2) | st.dictionaries(KEYS, PLAIN, max_size=2), max_size=3
)
IDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8)
ROWS = st.builds(
    lambda id, text, meta: {"id": id, "text": text, "meta": meta}, IDS, CLEANED.filter(str.strip), META
)


def stored(rows):
    encoded = [{**row, "meta": exact_json.dumps(row["meta"]).decode()} for row in rows]
    return pa.Table.from_pylist(encoded, DOCUMENT_COLUMNS)


@settings(deadline=None, derandomize=True, max_examples=150)
@given(st.lists(ROWS, min_size=1, max_size=3, unique_by=lambda row: row["id"]))
@example([{"id": "a", "text": "The dealer sold cocaine,\nand heroin.\nC:\\new", "meta": {"n": 2**64 + 1}}])
def test_an_export_reads_back_unchanged(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "export.jsonl"
    path.write_bytes(b"".join(documents_jsonl([stored(rows)])))
    assert list(map(json.loads, path.read_bytes().splitlines())) == rows
    read = [one for one in read_documents(path, path.name, ReadOptions()) if isinstance(one, Document)]
    assert [{"id": one.id, "text": one.text, "meta": one.meta} for one in read] == rows


@pytest.mark.parametrize("mask", [(), ("phone",)])
def test_an_export_keeps_the_annotation_that_came_with_a_text(tmp_path, mask):
    def read(name, content, options):
        (tmp_path / name).write_bytes(content)
        return list(read_documents(tmp_path / name, name, options))

    words = ["Call", "(555)", "867-5309", "at\xa0once"]
    sentence = "".join(f"{at}\t{word}\t{word}\tX\t_\t_\t_\t_\t_\t_\n" for at, word in enumerate(words, 1))
    [given] = read("a.conllu", f"{sentence}\n{sentence}".encode(), ReadOptions(mask=mask))
    row = {"id": given.id, "text": given.text, "meta": {}, "conllu": given.conllu}
    exported = b"".join(documents_jsonl([stored([row])]))
    [again] = read("a.jsonl", exported, ReadOptions())
    assert (again.text, again.meta, again.conllu) == (given.text, {}, given.conllu)
    [masked] = read("a.jsonl", exported, ReadOptions(mask=("phone",)))
    assert "Call" in masked.conllu and "5309" not in masked.conllu

    warning, edited = read("a.jsonl", exported.replace(b"Call", b"Ring", 1), ReadOptions())
    assert (warning.code, edited.conllu, edited.meta) == ("unfitting_annotation", None, {})
