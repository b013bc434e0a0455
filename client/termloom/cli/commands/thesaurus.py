from pathlib import Path
from typing import Any

import click

from termloom.cli.output import output_option
from termloom.cli.preparing import built_corpus, corpus_options
from termloom.cli.thesaurus_options import export_options, generated, generation_options, write_export


@click.command("thesaurus")
@click.argument("source")
@export_options
@output_option
@generation_options
@corpus_options
def command(
    source: str, output: Path | None, language: str | None, analyzer: str | None, **options: Any
) -> None:
    """Turn a corpus into a thesaurus, and write it.

    SOURCE is a file, a folder or the name of a corpus. See `termloom thesauri` for lookups and edits.
    """
    exporting = {
        name: options.pop(name) for name in ("format", "min_score", "accepted", "title", "licence", "base")
    }
    write_export(generated(built_corpus(source, language, analyzer), **options), output, **exporting)
