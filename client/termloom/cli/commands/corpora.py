from functools import partial
from pathlib import Path

import click

from termloom.cli.adding import add_sources, chosen_reading, reading_options
from termloom.cli.connection import connect
from termloom.cli.filters import where_option
from termloom.cli.output import json_option, note, output_option, print_json, print_records, write_download
from termloom.cli.preparing import corpus_options, current_corpus, editable_corpus, named_corpus, rebuild
from termloom.cli.progress import follow
from termloom.public_corpora import public_language
from termloom.transport import Json

_on_conflict_option = click.option(
    "--on-conflict",
    type=click.Choice(["replace", "keep", "merge"]),
    help="Where a file's name or ids are stored already: replace those documents, keep both, or merge by id "
    "and delete nothing. Default: told from the content.",
)


@click.group("corpora")
def command() -> None:
    """Create, fill, split, export and delete corpora."""


@command.command()
@click.argument("name")
@click.argument("sources", nargs=-1)
@corpus_options
def create(name: str, sources: tuple[str, ...], language: str | None, analyzer: str | None) -> None:
    """Create a corpus, with the documents of any SOURCES. Its masks apply to later uploads too.

    A source is a file, a folder, a URL, an S3 prefix, or a name such as wikipedia:de or gutenberg:11.
    """
    reading, masks = chosen_reading()
    language = language or next(filter(None, map(public_language, sources)), None)
    corpus = connect().corpora.create(name, language=language, analyzer=analyzer, **masks)
    add_sources(corpus, sources, **reading)


@command.command()
@click.argument("corpus")
@click.argument("sources", nargs=-1, required=True)
@click.option("--mirror", is_flag=True, help="Delete the documents that SOURCES do not hold.")
@_on_conflict_option
@reading_options
@json_option
def add(corpus: str, sources: tuple[str, ...], mirror: bool, on_conflict: str | None, as_json: bool) -> None:
    """Add or replace documents. New ones count from the next build on."""
    reading, masks = chosen_reading()
    for result in add_sources(
        editable_corpus(corpus), sources, mirror=mirror, on_conflict=on_conflict, **reading, **masks
    ):
        if as_json:
            print_json(result)


@command.command()
@click.argument("corpus")
@partial(reading_options, files=False)
def mask(corpus: str) -> None:
    """Give a corpus more masks, for its stored documents and later uploads. This cannot be undone."""
    _, masks = chosen_reading()
    if not masks:
        raise click.UsageError("Say what to mask, with --mask or --mask-pattern.")
    job = named_corpus(corpus).add_masks(**masks)
    result = follow(job) if job else {"masked": 0, "duplicates": 0}
    note(f"Documents: {result['masked']} masked, {result['duplicates']} dropped as copies of others.")


@command.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--build/--no-build", "building", default=True, show_default=True)
@click.option("--mirror", is_flag=True, help="Delete the documents that the sources do not hold.")
@_on_conflict_option
def apply(file: Path, building: bool, mirror: bool, on_conflict: str | None) -> None:
    """Create or update the corpora that a YAML FILE describes."""
    from termloom.corpus_file import read_corpus_file

    for plan in read_corpus_file(file):
        note(f"Corpus {plan.name}")
        corpus = connect().corpora.put(plan.name, **plan.settings)
        add_sources(corpus, plan.sources, reuse=True, mirror=mirror, on_conflict=on_conflict, **plan.reading)
        corpus.reload()
        if building and (plan.training or not corpus.fields["up_to_date"]):
            rebuild(corpus, **plan.training)
        elif plan.training:
            note("Its encoder is a setting of the build. Apply the file without --no-build to set it.")


@command.command()
@click.argument("corpus")
@click.option("--min-share", type=float, help="A rarer language joins the commonest. Default: 0.01.")
@json_option
def split(corpus: str, min_share: float | None, as_json: bool) -> None:
    """Copy a mixed corpus into one corpus a language, named CORPUS-LANGUAGE."""
    result = follow(named_corpus(corpus).split(min_share))
    for made in result["corpora"]:
        follow(connect().jobs.get(made["job"]))
    if as_json:
        print_json(result)
    else:
        print_records(result["corpora"], ("name", "language", "documents"))


@command.command()
@click.argument("source")
@click.option("--format", type=click.Choice(["jsonl", "text", "conllu"]), default="jsonl", show_default=True)
@where_option
@corpus_options
@output_option
def export(
    source: str,
    format: str,
    where: Json | None,
    language: str | None,
    analyzer: str | None,
    output: Path | None,
) -> None:
    """Write the documents (jsonl), CRAFT's cleaned text (text) or the annotation (conllu)."""
    corpus = current_corpus(source, language, analyzer)
    if format != "jsonl" and not corpus.fields["up_to_date"]:
        rebuild(corpus)
    write_download(corpus.export(format, where), output)


@command.command("list")
@json_option
def list_corpora(as_json: bool) -> None:
    """List corpora."""
    corpora = [corpus.fields for corpus in connect().corpora.list()]
    print_records(corpora, ("name", "language", "analyzer", "documents", "up_to_date"), as_json)


@command.command()
@click.argument("corpus")
def show(corpus: str) -> None:
    """Print a corpus as JSON."""
    print_json(named_corpus(corpus).fields)


@command.command()
@click.argument("corpus")
@click.confirmation_option(prompt="Delete the corpus with all its sets, relations, thesauri and judgements?")
def delete(corpus: str) -> None:
    """Delete a corpus and everything made from it."""
    found = named_corpus(corpus)
    found.delete()
    note(f"Deleted {found.name}.")
