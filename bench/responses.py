"""How quickly a built corpus answers: rounds with 200 judged terms, and the concordance's first page."""

import argparse
import time
from pathlib import Path

import numpy as np

from bench.common import fresh_client, print_header, print_row
from bench.interaction import ROUNDS, round_seconds

PHRASES = ("Einstein", "ice age", "France", "war", "United States", "of the", "the")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument(
        "--data", type=Path, required=True, help="the folder that bench.spreading has built it in"
    )
    options = parser.parse_args()
    with fresh_client(options.data) as client:
        corpus = client.corpora.get(options.corpus)
        print_header("Rounds", "Median", "p95")
        for name, offset in (("The first 100", 0), ("The next 100", ROUNDS)):
            print_row(
                name,
                *(f"{1000 * one:.0f} ms" for one in np.quantile(round_seconds(corpus, offset), (0.5, 0.95))),
            )

        def page(term: str) -> tuple[int, str]:
            started = time.perf_counter()
            answer = client.transport.call("GET", f"{corpus.path}/concordance", params={"term": term})
            return answer["total"], f"{(time.perf_counter() - started) * 1000:.0f} ms"

        print_header("Concordance", "Lines", "First time", "Again")
        print_row("(the first of a server)", *page("piano"), "")
        for term in PHRASES:
            print_row(term, *page(term), page(term)[1])


if __name__ == "__main__":
    main()
