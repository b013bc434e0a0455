"""Real annotation for tests. Models are fetched once into the user's cache folder."""

import json
from functools import cache
from typing import NamedTuple

import pyarrow as pa
from platformdirs import user_cache_path

from termloom_services.analysis.choice import candidates, load_analyzer
from termloom_services.analysis.shards import analyse
from termloom_services.annotation import DOCUMENT_COLUMNS, Dep, Entity, Pos
from termloom_shared.conda import fetch_package


def model_folder(pin):
    return fetch_package(pin.package, user_cache_path("termloom"), pin.version) if pin.package else None


@cache
def analyzer_for(language="en", analyzer="spacy"):
    pin = candidates(language, analyzer)[0]
    return load_analyzer(pin, model_folder(pin))


def documents_of(texts, ids=None, meta=None):
    """Ids default to "0", "1", and so on."""
    columns = {
        "id": ids or [str(number) for number in range(len(texts))],
        "text": texts,
        "meta": [json.dumps(fields) for fields in meta or [{}] * len(texts)],
        "conllu": [None] * len(texts),
    }
    return pa.table(columns, schema=DOCUMENT_COLUMNS)


def analysed(texts, language="en", analyzer="spacy", ids=None, meta=None):
    """A fully annotated Text with one document a string."""
    return analyse(analyzer_for(language, analyzer), documents_of(list(texts), ids, meta))


class Word(NamedTuple):
    form: str
    lemma: str
    pos: str
    dep: str
    head: str
    entity: str


def words_of(text):
    """Each token with its labels by name."""
    forms = text.tokens.forms.take(text.tokens.form).to_pylist()
    lemmas = text.tags.lemmas.take(text.tags.lemma).to_pylist()
    return [
        Word(
            form,
            lemmas[i],
            Pos(text.tags.pos[i]).name,
            Dep(text.parses.dep[i]).name,
            forms[i + int(text.parses.head[i])],
            Entity(text.entities.kind[i]).name,
        )
        for i, form in enumerate(forms)
    ]
