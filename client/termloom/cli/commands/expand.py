from dataclasses import asdict

import click

from termloom.cli.output import json_option, note, print_json, print_table
from termloom.cli.preparing import built_corpus, corpus_options


@click.command("expand")
@click.argument("source")
@click.option("-s", "--seed", "seeds", multiple=True, required=True, help="A member of the set. Repeat it.")
@click.option("--reject", "rejected", multiple=True, help="A term that does not belong. Repeat it.")
@click.option("-n", "--limit", type=int, default=20, show_default=True)
@corpus_options
@json_option
def command(
    source: str,
    seeds: tuple[str, ...],
    rejected: tuple[str, ...],
    limit: int,
    language: str | None,
    analyzer: str | None,
    as_json: bool,
) -> None:
    """Grow an entity set from a few seeds.

    SOURCE is a file, a folder or the name of a corpus. Files are uploaded and built the first time.
    """
    expansion = built_corpus(source, language, analyzer).expand(seeds, rejected, limit)
    for unknown in expansion.unknown:
        note(f"Not in the corpus: {unknown['term']}. Nearest: {', '.join(unknown['nearest']) or 'nothing'}.")
    if as_json:
        print_json(asdict(expansion))
    else:
        print_table(
            ("term", "score", "count"),
            ((found.term, f"{found.score:.2f}", found.count) for found in expansion),
        )
