import base64
import json
from pathlib import Path
from typing import Any

import click

from termloom.cli.output import json_option, note, print_json, print_records
from termloom.cli.preparing import built_corpus, corpus_options
from termloom.cli.progress import follow
from termloom.cli.thesaurus_options import generated, generation_options
from termloom.transport import Json

_MEASURES = ("headwords", "precision", "recall", "f1", "p1")


def _read_sweep(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Json:
    def value(text: str) -> Any:
        try:
            return json.loads(text)
        except ValueError:
            return text

    if not all("=" in one for one in given):
        raise click.BadParameter("Write OPTION=VALUE,VALUE, as in window=5,8,12.")
    pairs = (one.split("=", 1) for one in given)
    return {option.replace("-", "_"): list(map(value, values.split(","))) for option, values in pairs}


@click.command("thesaurus")
@click.argument("source")
@click.argument("reference", nargs=-1, required=True)
@click.option("--sweep", multiple=True, callback=_read_sweep, help="An option to vary: window=5,8,12.")
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="A folder for the plots.")
@click.option("--plot-format", type=click.Choice(["svg", "png"]), default="svg", show_default=True)
@generation_options
@corpus_options
@json_option
def command(
    source: str,
    reference: tuple[str, ...],
    sweep: Json,
    plots: Path | None,
    plot_format: str,
    language: str | None,
    analyzer: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a thesaurus against your own reference.

    REFERENCE is the files of OpenThesaurus, MyThes, WordNet, Wiktionary or WikDict, or a table.
    With options, the thesaurus is stored as `evaluated` unless it is given a --name.
    """
    if not options["name"] and any(value not in (None, ()) for value in options.values()):
        options["name"] = "evaluated"
    thesaurus = generated(built_corpus(source, language, analyzer), **options)
    report = follow(thesaurus.evaluate(reference, sweep, plot_format if plots else "none"))
    images = report.pop("plots")
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
        for name, image in images.items():
            (plots / Path(name).name).write_bytes(
                base64.b64decode(image) if plot_format == "png" else image.encode()
            )
        note(f"Wrote {', '.join(images)} to {plots}.")
    if as_json:
        print_json(report)
        return
    tables = [
        ([{"words": words, **report[words]} for words in ("common", "all")], ("words", *_MEASURES)),
        (report["bands"], ("band", *_MEASURES)),
        ([*report["types"], {"type": "sure synonym", **report["sure"]}], ("type", "pairs", "precision")),
        (
            [
                {"relevance of": side, "value": report["relevance"][side]}
                for side in ("thesaurus", "reference")
                if report["relevance"]
            ],
            ("relevance of", "value"),
        ),
        (report["sweep"], ("option", "value", *_MEASURES)),
    ]
    for rows, columns in tables:
        if rows:
            print_records(rows, columns)
            click.echo()
