"""Termloom's word2vec beside gensim's, on the same tokens, settings and threads.

gensim is timed in both of its input modes and the faster counts. Its vocabulary scan is not timed.
Figures are means over several seeds, since WordSim alone moves by 0.03 from run to run.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from gensim.models import KeyedVectors, word2vec

from bench.common import corpus_file, data_file, read_rows
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.word2vec import train
from termloom_shared.cores import usable_cores

MIN_COUNT = 5


def read_paragraphs(path: Path, words: int) -> list[list[str]]:
    paragraphs = []
    for document in read_rows(path):
        for paragraph in document["text"].lower().splitlines():
            if tokens := re.findall(r"\w+", paragraph):
                paragraphs.append(tokens)
                words -= len(tokens)
        if words <= 0:
            break
    return paragraphs


def run_ours(paragraphs: list[list[str]], settings: Word2Vec, clock: Callable[[], float]) -> tuple:
    encoded = pa.array(paragraphs).flatten().dictionary_encode()
    ids = encoded.indices.to_numpy()
    common = np.bincount(ids) >= MIN_COUNT
    tokens = np.where(common, np.cumsum(common) - 1, -1)[ids].astype(np.int32)
    starts = np.cumsum([0, *map(len, paragraphs)])
    train(tokens[:1000], np.array([0, 1000]), common.sum(), settings)  # Compiles, or loads the cached code.
    started = clock()
    matrix = train(tokens, starts, common.sum(), settings)
    seconds = clock() - started
    vectors = KeyedVectors(settings.dimensions)
    vectors.add_vectors(encoded.dictionary.filter(common).to_pylist(), matrix)
    return seconds, vectors


def run_gensim(
    paragraphs: list[list[str]], settings: Word2Vec, clock: Callable[[], float], **source: object
) -> tuple:
    model = word2vec.Word2Vec(
        vector_size=settings.dimensions,
        sg=settings.architecture == "skipgram",
        window=settings.window,
        negative=settings.negatives,
        sample=settings.sample,
        alpha=settings.first_learning_rate,
        min_count=MIN_COUNT,
        workers=settings.threads,
        seed=settings.seed,
    )
    model.build_vocab(paragraphs)
    started = clock()
    model.train(**source, total_words=model.corpus_total_words, epochs=settings.epochs)
    return clock() - started, model.wv


def compare(paragraphs: list[list[str]], file: str, settings: Word2Vec, clock: Callable[[], float]) -> list:
    """The three times, then SimLex and WordSim: ours, and the faster gensim's."""
    ours = run_ours(paragraphs, settings, clock)
    sources = {"corpus_iterable": paragraphs}, {"corpus_file": file}
    theirs = [run_gensim(paragraphs, settings, clock, **source) for source in sources]
    faster = min(theirs, key=lambda run: run[0])
    return [seconds for seconds, _ in (ours, *theirs)] + [
        vectors.evaluate_word_pairs(data_file(f"lexicons/{name}"))[1][0]
        for name in ("simlex999.txt", "wordsim353.tsv")
        for _, vectors in (ours, faster)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=10_000_000)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--threads", type=int, default=usable_cores())
    parser.add_argument("--dimensions", type=int, nargs="+", default=[128, 300])
    parser.add_argument("--architectures", nargs="+", default=["skipgram", "cbow"])
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy with other work")
    args = parser.parse_args()
    clock = time.process_time if args.cpu_time else time.perf_counter
    paragraphs = read_paragraphs(corpus_file("wiki_en"), args.words)
    print(f"{sum(map(len, paragraphs)):,} words, {args.epochs} epochs, {args.threads} threads\n")
    print(
        "| Model | Dimensions | Termloom s | gensim list s | gensim file s | Speed-up "
        "| SimLex (gensim) | WordSim (gensim) |\n" + "| --- " * 8 + "|"
    )
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(" ".join(paragraph) + "\n" for paragraph in paragraphs)
        file.flush()
        for architecture in args.architectures:
            for dimensions in args.dimensions:
                settings = Word2Vec(architecture, dimensions, epochs=args.epochs, threads=args.threads)
                seeded = (replace(settings, seed=seed) for seed in range(1, args.runs + 1))
                means = np.mean([compare(paragraphs, file.name, one, clock) for one in seeded], axis=0)
                cells = [architecture, dimensions, *(f"{seconds:.2f}" for seconds in means[:3])]
                cells.append(f"{means[1:3].min() / means[0]:.1f}x")
                cells += ["{:.3f} ({:.3f})".format(*rhos) for rhos in (means[3:5], means[5:])]
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
