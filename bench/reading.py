"""How fast files become documents: a MediaWiki dump beside two alternatives, and many short rows.

The dump is the excerpt of English Wikipedia that gensim ships, unpacked beforehand.
"""

import argparse
import bz2
import io
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import mwparserfromhell
from gensim.corpora.wikicorpus import extract_pages, filter_wiki
from gensim.test.utils import datapath

from bench.common import fresh_client, print_header, print_row
from termloom_services.reading.documents import ReadOptions, read_documents

DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def read(path: Path) -> None:
    for _ in read_documents(path, path.name, ReadOptions()):
        pass


def strip_pages(path: Path, strip: Callable[[str], str]) -> None:
    for _, markup, _ in extract_pages(io.BytesIO(path.read_bytes()), ("0",)):
        strip(markup or "")


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def write_rows(path: Path, count: int) -> None:
    with path.open("w") as file:
        for number in range(count):
            row = {
                "id": f"d{number}",
                "text": f"Officers seized {number} grams of cocaine in Boston on Monday.",
            }
            file.write(json.dumps(row) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    count = parser.parse_args().rows
    print_header("Work", "Seconds", "Speed")
    with tempfile.TemporaryDirectory() as scratch:
        dump, rows = Path(scratch, "dump.xml"), Path(scratch, "rows.jsonl")
        dump.write_bytes(bz2.decompress(Path(datapath(DUMP)).read_bytes()))
        strippers = {
            "Termloom": lambda: read(dump),
            "gensim": lambda: strip_pages(dump, filter_wiki),
            "mwparserfromhell": lambda: strip_pages(
                dump, lambda page: mwparserfromhell.parse(page).strip_code()
            ),
        }
        for name, work in strippers.items():
            seconds = cpu_seconds(work, 3)
            speed = dump.stat().st_size / 1e6 / seconds
            print_row(f"MediaWiki, {name} (CPU)", f"{seconds:.2f}", f"{speed:.1f} MB/s")

        def report(work: str, seconds: float) -> None:
            print_row(
                f"{count:,} JSON Lines rows, {work}", f"{seconds:.1f}", f"{count / seconds:,.0f} rows/s"
            )

        write_rows(rows, count)
        report("read (CPU)", cpu_seconds(lambda: read(rows), 1))
        with fresh_client() as client:
            corpus = client.corpora.create("rows")
            for work, outcome in (("uploaded and stored", "added"), ("sent again", "unchanged")):
                started = time.monotonic()
                assert corpus.upload([rows]).wait()[outcome] == count
                report(f"{work} (wall)", time.monotonic() - started)


if __name__ == "__main__":
    main()
