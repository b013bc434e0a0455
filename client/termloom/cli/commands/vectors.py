from pathlib import Path

import click

from termloom.cli.output import json_option, note, output_option, print_records, write_download
from termloom.cli.preparing import built_corpus, corpus_options, named_corpus
from termloom.cli.progress import follow


@click.group("vectors")
def command() -> None:
    """Upload your own word vectors, or download trained ones."""


@command.command()
@click.argument("corpus")
@click.argument("name")
@click.argument("file")
def upload(corpus: str, name: str, file: str) -> None:
    """Store a word2vec, GloVe or .vec FILE under a NAME."""
    summary = follow(named_corpus(corpus).vectors.put(name, [file]))["summary"]
    note(f"Stored {summary['words']:,} vectors of {summary['dimensions']} dimensions as {name}.")


@command.command()
@click.argument("source")
@click.option("--vectors", help="lemmas (default), words, units, summed, word2vecf, or an uploaded name.")
@click.option("--binary", is_flag=True, help="word2vec's binary format instead of its text format.")
@corpus_options
@output_option
def export(
    source: str,
    vectors: str | None,
    binary: bool,
    language: str | None,
    analyzer: str | None,
    output: Path | None,
) -> None:
    """Write vectors in a form that gensim loads."""
    files = built_corpus(source, language, analyzer).vectors
    write_download(files.download(follow(files.start_export(vectors, binary))["id"]), output)


@command.command("list")
@click.argument("corpus")
@json_option
def list_vectors(corpus: str, as_json: bool) -> None:
    """List uploaded vectors."""
    stored = ({**one, **one["summary"]} for one in named_corpus(corpus).vectors.list())
    print_records(stored, ("name", "words", "dimensions"), as_json)


@command.command()
@click.argument("corpus")
@click.argument("name")
def delete(corpus: str, name: str) -> None:
    """Delete uploaded vectors."""
    named_corpus(corpus).vectors.delete(name)
