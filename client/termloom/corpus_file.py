"""The YAML file that describes several corpora, in Termloom's form or in CRAFT's."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import langcodes
import yaml

from termloom.corpora import encoder_setting
from termloom.errors import TermloomError
from termloom.public_corpora import public_language
from termloom.sources import is_remote
from termloom.transport import Json

_READING = ("format", "text_field", "id_field", "encoding")
_KEYS = (
    "language",
    "analyzer",
    "encoder",
    "sources",
    "stop_words",
    "stop_words_file",
    "mask",
    "mask_patterns",
    *_READING,
)


@dataclass(frozen=True)
class CorpusPlan:
    name: str
    settings: Json
    sources: list[str]
    reading: Json
    training: Json


def read_corpus_file(path: Path) -> list[CorpusPlan]:
    """Relative paths count from the file's folder."""
    try:
        # Every value stays a string: Norwegian and the stop word "no" are not False.
        described = yaml.load(path.read_bytes(), yaml.BaseLoader)
        if isinstance(described, dict) and "craft" in described:
            corpora = {
                code: _from_craft(code, fields) for code, fields in _map(described["craft"], "craft").items()
            }
        else:
            corpora = _map(_map(described, "The file").get("corpora"), "corpora")
        return [_plan(name, _map(fields, name), path.parent) for name, fields in corpora.items()]
    except (yaml.YAMLError, ValueError, OSError, RecursionError) as error:
        raise TermloomError("invalid_corpus_file", f"{path}: {' '.join(str(error).split())}") from error


def _from_craft(language: str, fields: Any) -> Json:
    """CRAFT names a corpus by its language, and each source by its kind, which the files show anyway."""
    sources = dict(_map(fields, language))
    return {"language": language, "stop_words": sources.pop("stopwords", ""), "sources": [*sources.values()]}


def _plan(name: str, fields: Json, folder: Path) -> CorpusPlan:
    if unknown := [key for key in fields if key not in _KEYS]:
        raise ValueError(f"{name} has the unknown key {unknown[0]!r}. The keys are {', '.join(_KEYS)}.")
    lists = {key: _strings(value, f"{key} of {name}") for key, value in fields.items()}
    sources = [_located(source, folder) for source in lists.get("sources", ())]
    if not sources:
        raise ValueError(f"{name} needs `sources`: paths, URLs or names such as wikipedia:de.")
    listed = [_stop_word_file(folder / Path(file).expanduser()) for file in lists.get("stop_words_file", ())]
    words = re.findall(r"[^\s,;]+", " ".join([*lists.get("stop_words", ()), *listed]))
    single = {key: ",".join(lists[key]) for key in ("language", "analyzer", *_READING) if lists.get(key)}
    language = single.pop("language", None) or public_language(sources[0])
    settings = {
        "language": language and langcodes.Language.get(language).language,
        "analyzer": single.pop("analyzer", None),
        "stop_words": list(dict.fromkeys(words)),
        "mask": lists.get("mask"),
        "mask_patterns": lists.get("mask_patterns"),
    }
    training = {"encoder": encoder_setting(",".join(lists["encoder"]))} if lists.get("encoder") else {}
    return CorpusPlan(name, settings, sources, single, training)


def _located(source: str, folder: Path) -> str:
    if is_remote(source) or source.startswith("s3://"):
        return source
    if not (path := folder / Path(source).expanduser()).exists():
        raise ValueError(f"There is no file or folder {path}.")
    return str(path)


def _stop_word_file(path: Path) -> str:
    import chardet

    data = path.read_bytes()
    text = data.decode(chardet.detect(data, prefer_superset=True)["encoding"] or "utf-8")
    return re.sub(r"[#|].*", "", text)  # Comments, as in Solr's and Snowball's lists.


def _map(value: Any, name: str) -> Json:
    if not isinstance(value, dict) or not value:
        raise ValueError(
            f"{name} should hold indented `key: value` lines, as in corpora: NAME: sources: [...]."
        )
    return value


def _strings(value: Any, name: str) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise ValueError(f"{name} should be a value or a list of values. Write wikipedia:de without a space.")
    return list(filter(None, values))
