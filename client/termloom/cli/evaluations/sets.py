from pathlib import Path
from typing import Any

import click

from termloom.cli.file_names import TERM
from termloom.cli.output import json_option, note, plot_option, print_json, print_table, write_download
from termloom.cli.preparing import built_corpus, corpus_options
from termloom.cli.progress import follow

_MEASURES = ("precision", "recall", "f1")


@click.command("sets")
@click.argument("source")
@click.argument("gold", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-s",
    "--seed",
    "seeds",
    multiple=True,
    type=TERM,
    help="Repeat it. Default: the two commonest gold terms.",
)
@click.option("-m", "--method", "methods", multiple=True, help="Repeat it to compare, as in cosine.sparse.")
@click.option("--rounds", type=int, default=10, show_default=True)
@click.option("--per-round", type=int, default=20, show_default=True)
@click.option("--min-count", type=int, help="Leave out terms that occur less often.")
@plot_option
@click.option("--plot-measure", "plot", type=click.Choice(_MEASURES), default="precision", show_default=True)
@corpus_options
@json_option
def command(
    source: str,
    gold: Path,
    methods: tuple[str, ...],
    plot_file: Path | None,
    language: str | None,
    analyzer: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Simulate a user who accepts the proposals that GOLD lists.

    SOURCE is a file, a folder or the name of a corpus. GOLD is a text, CSV or XLSX list of one set's members.
    """
    result = follow(
        built_corpus(source, language, analyzer).sets.evaluate(gold, methods=methods or None, **options)
    )
    counts = result["gold"]
    note(f"Seeds: {', '.join(result['seeds'])}.")
    note(f"Gold terms in the corpus: {counts['present']}; not in it: {counts['absent']}.")
    if plot_file:
        write_download([result["plot"].encode()], plot_file)
    if as_json:
        print_json(result)
        return
    sessions = result["methods"]
    rows = (
        (
            number + 1,
            session["method"],
            *(f"{session['rounds'][number][measure]:.3f}" for measure in _MEASURES),
        )
        for number in range(options["rounds"])
        for session in sessions
    )
    print_table(("round", "method", *_MEASURES), rows)
