"""The default method beside BREDS, from the same five seed pairs on the English tasks.

BREDS gets the same entity mentions, the word vectors of spaCy's en_core_web_md, a run for each order of the
arguments, and for each task the thresholds that score best on its gold. The first run installs it into an
environment of its own, and downloads NLTK's data (3 GB unpacked) from conda-forge.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import venv
from collections import defaultdict
from pathlib import Path

import numpy as np
import spacy
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from bench.annotated import CACHE, corpus_model
from bench.common import print_header, print_row
from bench.folder_model import FolderModel
from bench.relation_tasks import (
    Score,
    Task,
    listed_tasks,
    replay,
)
from bench.replay import plain
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.words import WORDS
from termloom_services.relations.pipeline import learn, prepare
from termloom_shared.conda import fetch_package
from termloom_shared.settings import downloads_folder

# Later releases of NLTK refuse the pickled tagger that BREDS loads.
REQUIREMENTS = ["breds==1.0.1", "nltk==3.8.1", "tqdm"]
OUTPUT_CONFIDENCES = (0, 0.3, 0.5, 0.7, 0.9)


def breds_python(folder: Path) -> Path:
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", *REQUIREMENTS], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def write_inputs(
    task: Task, model: FolderModel, vocabulary: spacy.vocab.Vocab, folder: Path
) -> dict[str, list[str]]:
    """Returns the documents of each tagged sentence."""
    text, tokens = model.text, model.text.tokens
    tags = ("HEAD", "HEAD" if task.heads == task.tails else "TAIL")
    found = [find(model.get(WORDS), sorted(names)) for names in (task.heads, task.tails)]
    spans = Matches.joined(
        [Matches(np.full(len(one), side), one.start, one.end) for side, one in enumerate(found)]
    ).longest()
    by_sentence = defaultdict(list)
    for sentence, *span in zip(
        tokens.sentence_of(spans.start), spans.phrase, spans.start, spans.end, strict=True
    ):
        by_sentence[sentence].append(span)
    lines, documents = [], defaultdict(list)
    forms = tokens.forms.to_pylist()
    for sentence, named in by_sentence.items():
        if len(named) < 2:
            continue
        first, last = tokens.sentence_starts[sentence : sentence + 2]
        words = [forms[form].replace("<", "(") for form in tokens.form[first:last]]
        for side, start, end in named:
            words[start - first] = f"<{tags[side]}>{words[start - first]}"
            words[end - first - 1] += f"</{tags[side]}>"
        lines.append(" ".join(words))
        documents[lines[-1]].append(text.documents["id"][int(tokens.document_of(sentence))].as_py())
    (folder / "sentences.txt").write_text("\n".join(lines) + "\n", "utf-8")
    for order, sides in (("forward", 1), ("backward", -1)):
        seeds = [f"e{place}:{tag}" for place, tag in enumerate(tags[::sides], 1)]
        seeds += [";".join(pair[::sides]) for pair in task.commonest_pairs()]
        (folder / f"seeds-{order}.txt").write_text("\n".join(seeds) + "\n", "utf-8")
    known = [form for form in forms if vocabulary.has_vector(form)]
    vectors = KeyedVectors(vocabulary.vectors_length)
    vectors.add_vectors(known, np.array([vocabulary.get_vector(form) for form in known]))
    vectors.save_word2vec_format(str(folder / "vectors.bin"), binary=True)
    return documents


def run_breds(
    task: Task, folder: Path, documents: dict[str, list[str]], python: Path, limit: float
) -> tuple[float, float, float]:
    """Its best F1, and the CPU seconds that it takes to describe the candidates and to bootstrap."""
    data = next(fetch_package("nltk_data", downloads_folder()).glob("**/taggers")).parent
    environment = {
        **os.environ,
        "NLTK_DATA": str(data),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "TQDM_DISABLE": "1",
    }
    command, gold = [python, Path(__file__).with_name("breds_driver.py"), folder], task.gold
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment, text=True
        ) as driver,
    ):
        if not (answer := driver.stdout.readline()):
            raise SystemExit((folder / "log").read_text()[-2000:])
        scored = []
        for settings, rows in json.loads(answer):
            for least in OUTPUT_CONFIDENCES:
                found = {
                    (d, plain(head), plain(tail))
                    for line, head, tail, sure in rows
                    if sure >= least
                    for d in documents[line]
                }
                scored.append((Score.of(found, gold, task.commonest_pairs()).f1, settings))
        f1, settings = max(scored)
        return f1, *json.loads(driver.communicate(json.dumps([settings, limit]))[0])


def run_termloom(task: Task, model: FolderModel) -> tuple[float, float, float]:
    definition, started = task.definition(seed_pairs=task.commonest_pairs()), time.process_time()
    scope = prepare(model, definition)
    indexed = time.process_time()
    learn(scope.candidates, scope.seeds, {})
    learned = time.process_time()
    return replay(model, definition, task.gold, 0)[0].f1, indexed - started, learned - indexed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--limit", type=float, default=30, help="CPU seconds after which a timed bootstrap is stopped"
    )
    options = parser.parse_args()
    python = breds_python(CACHE / "breds")
    package = fetch_package("spacy-model-en_core_web_md", downloads_folder(), "3.8.0")
    vocabulary = spacy.load(next(package.glob("**/config.cfg")).parent).vocab
    print_header(
        "Task", "F1", "F1 of BREDS", "CPU s: index + learn", "BREDS: tuples + bootstrap", "Times as fast"
    )
    for task in (one for one in listed_tasks() if one.language == "en"):
        model = corpus_model(task.corpus, task.language)
        with tempfile.TemporaryDirectory() as name:
            documents = write_inputs(task, model, vocabulary, Path(name))
            theirs = run_breds(task, Path(name), documents, python, options.limit)
        ours, over = run_termloom(task, model), "over " * (theirs[2] >= options.limit * 0.99)
        times = f"{ours[1]:.2f} + {ours[2]:.2f}", f"{theirs[1]:.1f} + {over}{theirs[2]:.1f}"
        print_row(
            task.name,
            f"{ours[0]:.2f}",
            f"{theirs[0]:.2f}",
            *times,
            f"{over}{sum(theirs[1:]) / sum(ours[1:]):.0f}",
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
