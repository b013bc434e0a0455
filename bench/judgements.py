"""Times judgements over HTTP on a set of the largest size: python -m bench.judgements

It needs no data. Set TERMLOOM_DATABASE_URL to measure PostgreSQL.
"""

import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase

from bench.common import fresh_client, print_header, print_row

TERMS, REPEATS = 250_000, 100
LARGEST_LIST = 100_000

seconds: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(call: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[call].append(time.perf_counter() - started)


def main() -> None:
    chance = random.Random(0)
    terms = [f"{''.join(chance.choices(ascii_lowercase, k=9))} {number}" for number in range(TERMS)]
    with fresh_client() as client, tempfile.TemporaryDirectory() as folder:
        sets = client.corpora.create("judgements").sets
        sets.import_files("warm", [write_list(folder, terms[:10])]).wait()
        file = write_list(folder, terms[REPEATS:])
        with timed(f"Import {TERMS - REPEATS:,} terms"):
            sets.import_files("large", [file]).wait()
        with timed(f"PUT {LARGEST_LIST:,} members and as many rejected terms"):
            sets.put("listed", terms[:LARGEST_LIST], rejected=terms[-LARGEST_LIST:])
        with timed("Read the whole set"):
            large = sets.get("large")
        for new in terms[:REPEATS]:
            label, alias = chance.sample(terms[REPEATS:], 2)
            with timed("Accept a new term"):
                large.judge(accept=[new])
            with timed("Merge two terms"):
                large.merge(label, [alias])
            with timed("Reject the merged member"):
                large.judge(reject=[label])
            with timed("Undo"):
                large.undo()
    print_header("Call", "Median, ms", "Slowest, ms")
    for call, times in seconds.items():
        print_row(call, f"{1000 * statistics.median(times):,.0f}", f"{1000 * max(times):,.0f}")


def write_list(folder: str, terms: list[str]) -> Path:
    (path := Path(folder, "terms.txt")).write_text("\n".join(terms))
    return path


if __name__ == "__main__":
    main()
