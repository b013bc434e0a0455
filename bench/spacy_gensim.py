"""The script that a user would write without Termloom: spaCy on all cores, phrases joined, then word2vec.

python -m bench.spacy_gensim MODEL_FOLDER DOCUMENTS.jsonl prints the seconds taken once the model is loaded.
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import spacy
from gensim.models import Word2Vec
from spacy.tokens import Doc
from spacy.util import filter_spans

from termloom_shared.cores import usable_cores


def paragraphs(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            yield from filter(None, json.loads(line)["text"].splitlines())


def sentences(doc: Doc) -> Iterator[list[str]]:
    words = [token.lower_ if not (token.is_punct or token.is_space) else "" for token in doc]
    for span in filter_spans([*doc.ents, *doc.noun_chunks]):
        start = span.start + (span[0].pos_ == "DET" and len(span) > 1)
        words[start : span.end] = ["_".join(filter(None, words[start : span.end]))] + [""] * (
            span.end - start - 1
        )
    for sentence in doc.sents:
        yield list(filter(None, words[sentence.start : sentence.end]))


def main() -> None:
    nlp = spacy.load(sys.argv[1])
    started = time.perf_counter()
    docs = nlp.pipe(paragraphs(Path(sys.argv[2])), n_process=usable_cores(), batch_size=16)
    Word2Vec([sentence for doc in docs for sentence in sentences(doc)], sg=1, workers=usable_cores())
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
