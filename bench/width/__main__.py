"""Seconds for every feature through HTTP, the client and the command line, on a small and a large input.

"First" is a feature's first use on that input, through HTTP. It pays for loading code and for making what the
feature keeps, such as vectors. The other columns are later uses, which find the same things ready.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

import termloom
from bench.common import fresh_server, print_header, print_row
from bench.width.features import FEATURES, Feature
from bench.width.inputs import Input, prepare
from bench.width.interfaces import Interfaces


def processor_time() -> float:
    """Of this process, the server and the commands."""
    seconds = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def measure(feature: Feature, given: Input, interfaces: Interfaces, clock: Callable[[], float]) -> list[str]:
    cells = []
    for turn, run in enumerate((interfaces.http, interfaces.http, interfaces.client, interfaces.cli)):
        if not (turn or feature.keeps_work):
            cells.append("")
            continue
        calls = feature.calls(given, turn)
        started = clock()
        run(calls)
        cells.append(f"{clock() - started:.2f}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.width", description=__doc__)
    parser.add_argument("--words", type=int, nargs="+", default=[30_000, 500_000], help="the inputs' sizes")
    parser.add_argument("--only", default="", help="a regular expression for the features' names")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy with other work")
    options = parser.parse_args()
    clock = processor_time if options.cpu_time else time.perf_counter
    failures = 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        fresh_server() as access,
        termloom.Client(*access) as client,
    ):
        interfaces = Interfaces(*access)
        inputs = [prepare(client, Path(scratch, f"words-{words}"), words) for words in options.words]
        columns = ((f"{words:,} words: first", "HTTP", "Client", "CLI") for words in options.words)
        print_header("Feature", *(name for names in columns for name in names))
        for feature in FEATURES:
            if not re.search(options.only, feature.name, re.I):
                continue
            if feature.needs and not find_spec(feature.needs):
                print_row(f"{feature.name} (not installed)", *[""] * 4 * len(inputs))
                continue
            try:
                cells = [cell for given in inputs for cell in measure(feature, given, interfaces, clock)]
            except termloom.TermloomError as error:
                print(f"{feature.name}: {error.detail}", file=sys.stderr)
                cells, failures = ["failed"] * 4 * len(inputs), failures + 1
            print_row(feature.name, *cells)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
