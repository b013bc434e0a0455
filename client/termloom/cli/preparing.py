"""Turns a command's SOURCE, a path or a corpus name, into a corpus that is built."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from termloom.cli.connection import connect
from termloom.cli.output import note
from termloom.cli.progress import follow, progress_bar
from termloom.corpora import Corpus
from termloom.errors import ApiError, TermloomError
from termloom.jobs import Progress
from termloom.transport import Json

Command = TypeVar("Command", bound=Callable[..., Any])

_SHOWN_SKIPS = 10


def corpus_options(command: Command) -> Command:
    command = click.option("--analyzer", help="spacy, stanza or plain. Default: the best for the language.")(
        command
    )
    return click.option("--language", help="An ISO 639 code such as en. Default: detected.")(command)


def built_corpus(source: str, language: str | None = None, analyzer: str | None = None) -> Corpus:
    if Path(source).exists():
        corpus = connect().corpora.put(_name_for(source), language=language, analyzer=analyzer)
        add_files(corpus, [source])
    else:
        corpus = named_corpus(source)
    if not corpus.reload().fields["up_to_date"]:
        build(corpus, **((corpus.fields["model"] or {}).get("settings", {}) if _is_full(corpus) else {}))
    return corpus


def named_corpus(source: str) -> Corpus:
    """Without uploading or building. A path stands for the corpus that an earlier command made of it."""
    missing = TermloomError(
        "corpus_not_found", f"{source} is neither a corpus nor a file or folder that was built."
    )
    if not Path(source).exists() and not re.fullmatch(r"\w[\w.-]*", source):
        raise missing
    try:
        return connect().corpora.get(_name_for(source) if Path(source).exists() else source)
    except ApiError as error:
        raise missing if error.code == "corpus_not_found" else error from None


def add_files(corpus: Corpus, sources: Sequence[str], **options: Any) -> Json:
    with progress_bar() as show:
        job = corpus.upload(
            sources, lambda sent, total: show(Progress("uploading", sent, total, None)), **options
        )
    result = follow(job)
    note(
        f"Documents: {result['added']} added, {result['replaced']} replaced, {result['unchanged']} unchanged."
    )
    for skipped in result["skipped"][:_SHOWN_SKIPS]:
        note(f"Skipped {skipped['source']}: {skipped['detail']}")
    if (more := sum(result["skipped_counts"].values()) - _SHOWN_SKIPS) > 0:
        note(f"Skipped {more} more: see `termloom jobs show {job.id}`.")
    return result


def build(corpus: Corpus, **settings: Any) -> Json:
    result = follow(corpus.build(**settings))
    model = result["model"]
    note(
        f"Model {model['number']} of {corpus.name}: {model['tokens']:,} tokens and {model['terms']:,} terms "
        f"({model['language']}, {model['analyzer']})."
    )
    return result


def _is_full(corpus: Corpus) -> bool:
    return bool(corpus.fields["model"]) and not corpus.fields["model"]["preliminary"]


def _name_for(source: str) -> str:
    path = Path(source).resolve()
    stem = re.sub(r"[\W_]+", "-", path.name.partition(".")[0]).strip("-")[:40] or "corpus"
    return f"{stem}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
