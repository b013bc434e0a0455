"""Reading an upload in pieces gives what reading it in one go gives, or else is given up."""

import gzip
import io
import json
from dataclasses import replace
from random import Random

import openpyxl
import orjson
import pytest

from termloom_services.reading.cutting import Cutter
from termloom_services.reading.documents import ReadLimits, ReadOptions, read_files
from termloom_services.reading.meter import Meter
from termloom_services.reading.pieces import CannotCut, dump_piece, load_piece, read_piece
from termloom_shared.plain import Document, no_progress
from tests.awkward_uploads import awkward_upload, json_lines

ROWS = "\n".join(json_lines(Random(0), 300)).encode()


@pytest.fixture
def both_ways(tmp_path):
    """Compares them, and gives the number of pieces and the items."""

    def compare(files, piece_bytes=2000, allowance=2**30, **options):
        options, paths = ReadOptions(**options), []
        for number, (name, content) in enumerate(files):
            (tmp_path / str(number)).write_bytes(content)
            paths.append((tmp_path / str(number), name))
        size, cutter = sum(len(content) for _, content in files), Cutter(piece_bytes, len(files) == 1)
        stored = list(map(dump_piece, cutter.pieces(paths, options, Meter(size, allowance, no_progress))))
        pieces = [load_piece(orjson.loads(orjson.dumps(index)), data) for index, data in stored]
        items = [item for piece in pieces for item in read_piece(piece, options, allowance, no_progress)]
        assert by_batch(items) == by_batch(read_files(paths, size, options))
        return len(pieces), items

    return compare


def by_batch(items):
    """A batch is a time, so only which documents share one can be compared."""
    batches = {}
    return [
        (batches.setdefault(one.batch, len(batches)), replace(one, batch=0)) if type(one) is Document else one
        for one in items
    ]


def test_pieces_give_the_same_documents_and_reports(both_ways):
    spread, codes = 0, set()
    for seed in range(80):
        random = Random(seed)
        files, options = awkward_upload(random)
        limits = ReadLimits(document_characters=random.choice([500, 10**6]))
        try:
            pieces, items = both_ways(files, random.choice([50, 2000, 9000]), limits=limits, **options)
        except CannotCut:
            continue
        spread += pieces > 1
        codes |= {one.code for one in items if type(one) is not Document}
    assert spread > 45
    assert {"malformed_json", "document_too_long", "undecodable_characters", "guessed_encoding"} <= codes


def test_an_encoding_that_shows_late_and_a_line_past_the_limit(both_ways):
    rows = [{"text": f"Plain row {number}. " * 20} for number in range(900)]
    rows += [{"text": "long " * 60_000}, {"text": "Der Bär aß süße Äpfel, größer als üblich. " * 9}]
    content = "\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode("cp1252")
    pieces, items = both_ways([("a.jsonl", content)], 50_000, limits=ReadLimits(document_characters=1000))
    assert pieces > 5 and items[-2].text.startswith("Der Bär aß")
    assert (items[-3].source, items[-3].code) == ("a.jsonl, line 901", "document_too_long")
    assert items[-1].code == "guessed_encoding"


SITE = '<siteinfo><dbname>dewiki</dbname><namespace key="6">Datei</namespace></siteinfo>'
PAGES = "".join(
    f"<page><title>Bär {number}</title><ns>0</ns><text>Er aß {'&' * (number == 70)} Äpfel. "
    "[[Datei:B.png|Ein Bild]]</text></page>\n"
    for number in range(1, 101)
)


@pytest.mark.parametrize("lacking", [0, 12, 13, 40])
def test_a_dump_is_cut_between_its_pages(both_ways, lacking):
    dump = f"<mediawiki>{SITE}{PAGES}</mediawiki>".encode()
    pieces, items = both_ways([("dump.xml", dump[: len(dump) - lacking])])
    assert pieces > 3 and (items[90].id, items[90].text) == ("dewiki:Bär 90", "Er aß Äpfel.")
    assert (items[69].source, items[69].code) == ("dump.xml, page 70", "mended_xml")
    assert (getattr(items[-1], "code", None) == "broken_file") == bool(lacking)


def test_a_workbook_goes_whole_to_one_reader(both_ways):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "text"], ["x", "A row of a sheet."]):
        book.active.append(row)
    book.save(saved)
    _, items = both_ways([("a.xlsx", saved.getvalue()), ("b.xlsx.gz", gzip.compress(saved.getvalue()))])
    assert [one.file for one in items] == ["a.xlsx", "b.xlsx"]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("cut-off.jsonl.gz", gzip.compress(ROWS * 9)[:-2000], {}),
        ("swelling.jsonl.gz", gzip.compress(ROWS), {"allowance": 9000}),
        ("other-fields.jsonl", ROWS, {"text_field": "absent"}),
        ("no-rows.jsonl", b"\n" * 9000, {}),
        ("two-dumps.xml", f"<mediawiki>{SITE}{PAGES}</mediawiki>".encode() * 2, {}),
        ("by-itself.csv", b"id,text\n" + b"1,A row.\n" * 900, {}),
        ("spread-out.jsonl", json.dumps([{"text": "A row."}] * 900, indent=1).encode(), {}),
    ],
)
def test_what_is_left_to_one_reader(both_ways, name, content, options):
    with pytest.raises(CannotCut):
        both_ways([(name, content)], **options)
