"""Ten neighbours for every term, beside a loop over gensim's most_similar, on random vectors.

The loop is timed on a sample of the terms and scaled up.
"""

import argparse
import resource
import time

import numpy as np
from gensim.models import KeyedVectors

from bench.common import print_header, print_row
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.store import unit_rows

SAMPLE = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=100_000)
    parser.add_argument("--queries", type=int, help="time only this many terms, and scale up")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[128, 300])
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy with other work")
    args = parser.parse_args()
    clock, queries = time.process_time if args.cpu_time else time.perf_counter, args.queries or args.terms
    print_header("Terms", "Dimensions", "Termloom s", "Peak MB", "gensim s", "Speed-up", "Same neighbours")
    for dimensions in args.dimensions:
        matrix = unit_rows(np.random.default_rng(0).standard_normal((args.terms, dimensions), np.float32))
        nearest(matrix[:1], matrix[:1], 1)  # Compiles, or loads the cached code.
        started = clock()
        index, _ = nearest(matrix[:queries], matrix, 10, skip=np.arange(queries))
        ours = (clock() - started) * args.terms / queries
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024

        vectors, sample = KeyedVectors(dimensions), min(SAMPLE, queries)
        vectors.add_vectors(list(range(args.terms)), matrix)
        vectors.fill_norms()
        started = clock()
        found = [vectors.most_similar(term, topn=10) for term in range(sample)]
        theirs = (clock() - started) * args.terms / sample
        same = np.mean([key in index[term] for term, some in enumerate(found) for key, _ in some])
        figures = f"{ours:.1f}", peak, f"{theirs:.0f}", f"{theirs / ours:.1f}x", f"{same:.1%}"
        print_row(f"{args.terms:,}", dimensions, *figures)


if __name__ == "__main__":
    main()
