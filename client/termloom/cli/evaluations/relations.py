from pathlib import Path

import click

from termloom.cli.output import json_option, note, plot_option, print_json, print_records, write_download
from termloom.cli.preparing import named_corpus
from termloom.cli.progress import follow


@click.command("relations")
@click.argument("corpus")
@click.argument("name")
@click.argument("gold", nargs=-1, required=True)
@click.option("--type", "kind", help="The relation's type in the gold, if it has several.")
@click.option(
    "--match", type=click.Choice(["exact", "loose"]), help="loose compares arguments' last words only."
)
@plot_option
@json_option
def command(
    corpus: str,
    name: str,
    gold: tuple[str, ...],
    kind: str | None,
    match: str | None,
    plot_file: Path | None,
    as_json: bool,
) -> None:
    """Score a stored relation, with a sweep over its cut-off.

    GOLD is a JSON Lines file, or brat's .ann and .txt files or their folder.
    """
    result = follow(named_corpus(corpus).relations.get(name).evaluate(gold, kind, match))
    picture = result.pop("plot")
    if plot_file:
        write_download([picture.encode()], plot_file)
    if as_json:
        print_json(result)
        return
    print_records(result["sweep"], ("cutoff", "precision", "recall", "f1", "found"))
    if result["missing_documents"]:
        note(f"Left out {result['missing_documents']} documents: not in the corpus, and without text.")
    note(
        f"At the relation's own cut-off, {result['cutoff']:.2f}: precision {result['precision']:.3f}, recall "
        f"{result['recall']:.3f}, F1 {result['f1']:.3f} on {result['expected']} gold mentions."
    )
