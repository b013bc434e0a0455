"""Real annotation for tests. Models are fetched once into the user's cache folder."""

import json

import pyarrow as pa
from platformdirs import user_cache_path

from termloom_services.analysis.choice import candidates, load_analyzer
from termloom_services.analysis.shards import analyse
from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_shared.conda import fetch_package


def model_folder(pin):
    return fetch_package(pin.package, user_cache_path("termloom"), pin.version) if pin.package else None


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
