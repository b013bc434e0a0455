"""Turns a command's SOURCE, a path or a corpus name, into a corpus that is built."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

import click

from termloom.cli.adding import Command, add_sources, chosen_reading, reading_options
from termloom.cli.connection import connect
from termloom.cli.output import note
from termloom.cli.progress import follow
from termloom.corpora import Corpus
from termloom.errors import ApiError, TermloomError
from termloom.public_corpora import public_language
from termloom.sets import EntitySet
from termloom.sources import is_remote
from termloom.transport import Json


def corpus_options(command: Command) -> Command:
    analyzer = click.option("--analyzer", help="spacy, stanza or plain. Default: the best for the language.")
    language = click.option("--language", help="An ISO 639 code such as en. Default: detected.")
    return language(analyzer(reading_options(command)))


def built_corpus(source: str, language: str | None = None, analyzer: str | None = None) -> Corpus:
    corpus = current_corpus(source, language, analyzer)
    if not corpus.fields["up_to_date"]:
        rebuild(corpus)
    return corpus.reload()


def current_corpus(source: str, language: str | None, analyzer: str | None) -> Corpus:
    """The corpus of a path or URL mirrors it: what has left the source leaves the corpus."""
    reading, masks = chosen_reading()
    if _is_data(source) and not _stored(source):
        language = language or public_language(source)
        name = _name_for(source)
        corpus = connect().corpora.put(name, language=language, analyzer=analyzer)
        if masks and (masking := corpus.add_masks(**masks)):
            follow(masking)
        add_sources(corpus, [source], reuse=True, mirror=True, **(reading or corpus.fields["reading"]))
    elif reading or masks:
        raise click.UsageError(f"Options for reading and masking apply to files, and {source} is none.")
    else:
        corpus = named_corpus(source)
    return corpus.reload()


def named_corpus(source: str) -> Corpus:
    """Without uploading or building. A path stands for the corpus that an earlier command made of it."""
    if corpus := _made_of(source):
        return corpus
    raise TermloomError(
        "corpus_not_found", f"{source} is neither a corpus nor a file or folder that was built."
    )


def named_set(source: str, name: str) -> EntitySet:
    return named_corpus(source).sets.get(name, lists=False)


def known_corpus(source: str) -> Corpus:
    """Like `named_corpus`, but a path that no command has seen is uploaded and built."""
    return _made_of(source) or built_corpus(source)


def editable_corpus(source: str) -> Corpus:
    corpus = named_corpus(source)
    if corpus.name != source:
        raise TermloomError(
            "corpus_mirrors", f"This corpus mirrors {source}, so change the files there: it follows them."
        )
    return corpus


def rebuild(corpus: Corpus, **changes: Any) -> Json:
    """With the settings of its last model."""
    return build(corpus, **(corpus.fields["model"]["settings"] if _is_full(corpus) else {}) | changes)


def build(corpus: Corpus, **settings: Any) -> Json:
    result = follow(corpus.build(**settings))
    for message in result["notes"]:
        note(message)
    model = result["model"]
    tools = filter(None, (model["language"], model["analyzer"], model["settings"].get("encoder")))
    note(
        f"Model {model['number']} of {corpus.name}: {model['tokens']:,} tokens and {model['terms']:,} terms "
        f"({', '.join(tools)})."
    )
    return result


def _made_of(source: str) -> Corpus | None:
    return _stored(source) or (_stored(_name_for(source)) if _is_data(source) else None)


def _stored(name: str) -> Corpus | None:
    """A corpus goes before a file of the same name, which can be written as ./NAME."""
    try:
        return connect().corpora.get(name) if re.fullmatch(r"\w[\w.-]*", name) else None
    except ApiError as error:
        if error.code != "corpus_not_found":
            raise
        return None


def _is_full(corpus: Corpus) -> bool:
    return bool(corpus.fields["model"]) and not corpus.fields["model"]["preliminary"]


def _is_data(source: str) -> bool:
    return is_remote(source) or source.startswith("s3://") or _is_local(source)


def _is_local(source: str) -> bool:
    return source != "" and "://" not in source and Path(source).exists()


def _name_for(source: str) -> str:
    place = Path(source).resolve() if _is_local(source) else source
    stem = re.sub(r"[\W_]+", "-", Path(place).name.partition(".")[0].partition("?")[0]).strip("-")[:40]
    return f"{stem or 'corpus'}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:8]}"
