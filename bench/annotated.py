"""Corpora for the benchmarks that run without a server. Each is analysed once, as a build would, and kept."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from bench.common import corpus_file, read_rows
from bench.folder_model import FolderModel
from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.budget import choose_sentences, default_budget
from termloom_services.analysis.choice import candidates, load_analyzer
from termloom_services.analysis.shards import annotate, tokenize
from termloom_services.annotation import DOCUMENT_COLUMNS, Text
from termloom_services.arrays import tables
from termloom_shared.settings import downloads_folder
from termloom_worker.analyzer_models import local_model

CACHE = downloads_folder() / "bench"

_PARTS = tempfile.TemporaryDirectory()


@cache
def corpus_model(corpus: str, language: str, analyzer: str = "spacy") -> FolderModel:
    folder = CACHE / f"{corpus}-{analyzer}"
    if not folder.exists():
        pin = candidates(language, analyzer)[0]
        loaded = load_analyzer(pin, local_model(pin, downloads_folder()) if pin.package else None)
        documents = pa.Table.from_pylist(list(read_rows(corpus_file(corpus))), DOCUMENT_COLUMNS)
        tokens = tokenize(loaded, documents)
        budget = len(tokens.form) if analyzer == "plain" else default_budget(len(tokens.form))
        [wanted] = choose_sentences([tokens], [np.zeros(len(tokens.sentences), bool)], budget)
        shard = AnnotatedShard(documents, tokens, [annotate(loaded, documents, tokens, wanted)])
        tables.save(assemble(language, [shard]), folder)
    return FolderModel(Path(tempfile.mkdtemp(dir=_PARTS.name)), tables.load(Text, folder))
