"""Termloom's word2vec beside gensim's, on the same tokens, settings and threads.

gensim is timed in both of its input modes and the faster counts. Its vocabulary scan is not timed.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
from gensim.models import KeyedVectors, word2vec

from bench.common import corpus_file, data_file, read_rows
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.word2vec import train
from termloom_shared.plain import usable_cores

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
    )
    model.build_vocab(paragraphs)
    started = clock()
    model.train(**source, total_words=model.corpus_total_words, epochs=settings.epochs)
    return clock() - started, model.wv


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=10_000_000)
    parser.add_argument("--epochs", type=int, default=1)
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
                ours = run_ours(paragraphs, settings, clock)
                sources = {"corpus_iterable": paragraphs}, {"corpus_file": file.name}
                theirs = [run_gensim(paragraphs, settings, clock, **source) for source in sources]
                faster = min(theirs, key=lambda run: run[0])
                cells = [architecture, dimensions, *(f"{seconds:.2f}" for seconds, _ in (ours, *theirs))]
                cells.append(f"{faster[0] / ours[0]:.1f}x")
                for name in ("simlex999.txt", "wordsim353.tsv"):
                    rhos = [
                        v.evaluate_word_pairs(data_file(f"lexicons/{name}"))[1][0] for _, v in (ours, faster)
                    ]
                    cells.append("{:.3f} ({:.3f})".format(*rhos))
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
