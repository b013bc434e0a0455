"""From upload to a finished default build on a fresh server, beside the script of bench/spacy_gensim.py.

Both have the model on disk. Termloom's compiled code is cached, as it is after any first build.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.common import corpus_file, fresh_client, print_header, print_row
from termloom_services.analysis.choice import candidates
from termloom_shared.cores import ONE_THREAD, usable_cores
from termloom_shared.settings import downloads_folder
from termloom_worker.analyzer_models import local_model

SCRIPT_CHARACTERS = 2_500_000  # Of a larger corpus the script gets a sample, and its time is scaled up.
SEEDS = ["water", "oil"]


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(lines), "utf-8")
    return path


def time_script(lines: list[str], folder: Path, whole: bool) -> float:
    size = sum(map(len, lines))
    sample = lines if whole else lines[:: -(-size // SCRIPT_CHARACTERS)]
    model = local_model(candidates("en")[0], downloads_folder())
    command = [
        sys.executable,
        "-m",
        "bench.spacy_gensim",
        model,
        write_lines(folder / "sample.jsonl", sample),
    ]
    one_thread = os.environ | ONE_THREAD  # For each process.
    started = time.perf_counter()
    working = float(subprocess.run(command, env=one_thread, check=True, stdout=subprocess.PIPE).stdout)
    return time.perf_counter() - started + working * (size / sum(map(len, sample)) - 1)


def time_termloom(lines: list[str], folder: Path) -> tuple[float, float, float]:
    """Seconds to the first expansion, to the full build, and for a rebuild with 1% more documents."""
    more = [
        json.dumps({**row, "id": f"more-{row['id']}", "text": reworded(row["text"])}) + "\n"
        for row in map(json.loads, lines[::100])
    ]
    file, addition = write_lines(folder / "all.jsonl", lines), write_lines(folder / "more.jsonl", more)
    with fresh_client() as client:
        started = time.perf_counter()
        corpus = client.corpora.create("bench", [file])
        build = corpus.build()
        while not (build.reload(0.5).finished or corpus.reload().fields["model"]):
            pass
        corpus.expand(SEEDS, preliminary=True)
        first = time.perf_counter()
        build.wait()
        built = time.perf_counter()
        corpus.upload([addition]).wait()
        corpus.build().wait()
        return first - started, built - started, time.perf_counter() - built


def reworded(text: str) -> str:
    """So that its sentences are not skipped as repeats."""
    return text.replace(". ", " too. ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["bc5cdr"], help="English ones, such as wiki_en_5m")
    parser.add_argument("--whole", action="store_true", help="run the script on all of a large corpus")
    options = parser.parse_args()
    print_header(
        f"Corpus ({usable_cores()} cores)", "Script", "Termloom", "Ratio", "First expansion", "1% more"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number, name in enumerate(options.corpora):
            with gzip.open(corpus_file(name), "rt", encoding="utf-8") as file:
                lines = file.readlines()
            if not number:
                warm_up(lines, folder)
            print_row(name, compare(lines, folder, options.whole))


def compare(lines: list[str], folder: Path, whole: bool) -> str:
    script = time_script(lines, folder, whole)
    first, built, rebuilt = time_termloom(lines, folder)
    scaled = " (scaled from a sample)" * (not whole and sum(map(len, lines)) > SCRIPT_CHARACTERS)
    return (
        f"{script:.0f} s{scaled} | {built:.1f} s | {script / built:.1f} | {first:.1f} s "
        f"| {rebuilt:.1f} s ({rebuilt / built:.0%})"
    )


def warm_up(lines: list[str], folder: Path) -> None:
    text = " ".join(json.loads(line)["text"] for line in lines[:200])[:100_000]
    with fresh_client() as client:
        client.corpora.create("warm-up", [write_lines(folder / "warm-up.txt", [text])]).build().wait()


if __name__ == "__main__":
    main()
