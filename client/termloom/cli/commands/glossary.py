from itertools import islice
from pathlib import Path
from typing import Any

import click

from termloom.cli.adding import together
from termloom.cli.file_names import TERM
from termloom.cli.judging import review_glossary
from termloom.cli.log_commands import add_log_commands, by_option, note_change, seen_option
from termloom.cli.output import json_option, note, output_option, print_json, print_table, write_download
from termloom.cli.preparing import built_corpus, corpus_options, named_corpus
from termloom.cli.proposals import print_concepts
from termloom.errors import TermloomError
from termloom.glossary import Glossary

_FORMATS = {".jsonl": "jsonl", ".csv": "csv", ".parquet": "parquet", ".ttl": "skos"}
_FIELDS = ("definition", "label", "code")

_filters = together(
    click.option("--accepted", is_flag=True, default=None, help="Only what people have accepted."),
    click.option("--min-score", type=click.FloatRange(0, 1)),
    click.option("--set", metavar="NAME", help="Only the members of this set."),
    click.option("--defined/--undefined", default=None, help="Only those with a definition, or without."),
    click.option("--contains", metavar="TEXT"),
)


@click.group("glossary")
def command() -> None:
    """List, judge and export a corpus's glossary. SOURCE is a file, a folder or the name of a corpus.

    \b
    From text to a published vocabulary:
      termloom glossary list ./manual
      termloom glossary review ./manual
      termloom glossary export ./manual -o glossary.ttl
    """


@command.command("list")
@click.argument("source")
@click.option("-n", "--limit", type=click.IntRange(1), default=50, show_default=True)
@click.option("--verdict", type=click.Choice(["accept", "reject", "undecided", "none"]))
@_filters
@json_option
@corpus_options
def list_concepts(
    source: str, limit: int, as_json: bool, language: str | None, analyzer: str | None, **filters: Any
) -> None:
    """List the best concepts, with their names and definitions."""
    concepts = list(islice(built_corpus(source, language, analyzer).glossary.concepts(**filters), limit))
    print_json(concepts) if as_json else print_concepts(concepts)


@command.command()
@click.argument("source")
@click.argument("term", type=TERM)
@json_option
def show(source: str, term: str, as_json: bool) -> None:
    """Print the concept that TERM is a name of."""
    if not (concept := built_corpus(source).glossary.lookup(term)):
        raise TermloomError("unknown_term", f"The glossary lacks {term!r}. Accepting it adds it.")
    if as_json:
        print_json(concept)
        return
    definition = concept["definition"] or {}
    fields = concept | {"definition": definition.get("text"), "document": definition.get("document")}
    rows = ((name, ", ".join(one) if isinstance(one, list) else one) for name, one in fields.items())
    print_table(("field", "value"), rows)


@command.command()
@click.argument("source")
@click.option("-n", "--limit", type=click.IntRange(1, 200), default=20, show_default=True, help="A round.")
@corpus_options
def review(source: str, limit: int, language: str | None, analyzer: str | None) -> None:
    """Judge the terms that teach it most, one at a time. It learns after each round."""
    review_glossary(built_corpus(source, language, analyzer).glossary, limit)


@command.command()
@click.argument("corpus")
@click.option("--accept", multiple=True, metavar="TERM", type=TERM, help="Also one that it has missed.")
@click.option("--reject", multiple=True, metavar="TERM", type=TERM)
@click.option("--undecided", multiple=True, metavar="TERM", type=TERM)
@click.option("--forget", multiple=True, metavar="TERM", type=TERM, help="Drop all that people said of it.")
@by_option
@seen_option
def judge(corpus: str, by: str | None, seen: int | None, **verdicts: Any) -> None:
    """Accept or reject terms, each with its whole concept. Each option can be repeated."""
    if not any(verdicts.values()):
        raise click.UsageError("Give a term to --accept, --reject, --undecided or --forget.")
    note_change(_glossary(corpus).judge(**verdicts, by=by, seen=seen))


@command.command()
@click.argument("corpus")
@click.argument("term", type=TERM)
@click.option("--definition", help="An empty one hides the corpus's.")
@click.option("--label", help="The concept's preferred name.")
@click.option("--code", help="Its id in another system.")
@click.option("--clear", multiple=True, type=click.Choice(_FIELDS), help="Take back what people wrote.")
@by_option
@seen_option
def describe(
    corpus: str, term: str, clear: tuple[str, ...], by: str | None, seen: int | None, **given: Any
) -> None:
    """Accept TERM with a definition, a label or a code of your own."""
    written = {name: text for name, text in given.items() if text is not None}
    if not (written or clear) or written.keys() & set(clear):
        raise click.UsageError("Give --definition, --label or --code, or name one to --clear.")
    note_change(_glossary(corpus).describe(term, by, seen, **written, **dict.fromkeys(clear)))


@command.command()
@click.argument("source")
@click.option(
    "--format", type=click.Choice([*_FORMATS.values()]), help="Default: by the file's suffix, or jsonl."
)
@_filters
@click.option("--title", help="For a SKOS file's header.")
@click.option("--licence", help="For a SKOS file's header.")
@click.option("--base", help="The IRI that SKOS ids are appended to.")
@output_option
def export(source: str, format: str | None, output: Path | None, **options: Any) -> None:
    """Write the glossary. A SKOS file holds what is accepted or sure."""
    glossary = built_corpus(source).glossary
    format = format or _FORMATS.get(output.suffix.lower() if output else "", "jsonl")
    write_download(glossary.export(format, **options), output)
    if glossary.left_out:
        note(f"Left out {glossary.left_out:,} concepts that are not sure. Accept them, or give --min-score.")


@command.command()
@click.argument("corpus")
@click.confirmation_option(prompt="Erase the glossary's judgements and their history?")
def delete(corpus: str) -> None:
    """Erase all that people have said of the glossary."""
    _glossary(corpus).delete()
    note("The glossary has no judgements now.")


def _glossary(corpus: str, _name: str = "") -> Glossary:
    return named_corpus(corpus).glossary


add_log_commands(command, _glossary, note_change, named=False)
