"""Corpora for the benchmarks that run without a server. Each is analysed once, as a build would, and kept."""

import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from bench.common import corpus_file, read_rows
from bench.folder_model import FolderModel
from termloom_services.analysis.analyzer import Analyzer
from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.budget import choose_sentences, default_budget
from termloom_services.analysis.choice import candidates, load_analyzer
from termloom_services.analysis.shards import annotate, tokenize
from termloom_services.annotation import DOCUMENT_COLUMNS, Text
from termloom_services.arrays import tables
from termloom_services.vectors.encoder import encoder_for_terms
from termloom_shared.settings import downloads_folder
from termloom_worker.analyzer_models import local_model

CACHE = downloads_folder() / "bench"

_PARTS = tempfile.TemporaryDirectory()


@cache
def corpus_model(
    corpus: str, language: str, analyzer: str = "spacy", encoder: bool | str = False
) -> FolderModel:
    model = documents_model(corpus, read_rows(corpus_file(corpus)), language, analyzer)
    return with_encoder(model, encoder) if encoder else model


def documents_model(name: str, rows: Iterable[dict], language: str, analyzer: str = "spacy") -> FolderModel:
    folder = CACHE / f"{name}-{analyzer}"
    if not folder.exists():
        tables.save(_analysed(rows, language, analyzer), folder)
    return FolderModel(Path(tempfile.mkdtemp(dir=_PARTS.name)), tables.load(Text, folder))


def with_encoder(model: FolderModel, encoder: bool | str = True) -> FolderModel:
    """As a build with that `encoder` would make it."""
    name = encoder if isinstance(encoder, str) else encoder_for_terms(model.text.language)
    return FolderModel(model.folder, model.text, model.settings | {"encoder": name}, model.analyzer)


@cache
def analyzer_for(language: str, analyzer: str = "spacy") -> Analyzer:
    pin = candidates(language, analyzer)[0]
    return load_analyzer(pin, local_model(pin, downloads_folder()) if pin.package else None)


def _analysed(rows: Iterable[dict], language: str, analyzer: str = "spacy") -> Text:
    loaded, documents = analyzer_for(language, analyzer), pa.Table.from_pylist(list(rows), DOCUMENT_COLUMNS)
    tokens = tokenize(loaded, documents)
    budget = len(tokens.form) if analyzer == "plain" else default_budget(len(tokens.form))
    [wanted] = choose_sentences([tokens], [np.zeros(len(tokens.sentences), bool)], budget)
    return assemble(
        language, [AnnotatedShard(documents, tokens, [annotate(loaded, documents, tokens, wanted)])]
    )
