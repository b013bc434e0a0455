import click

from termloom.cli.output import json_option, print_json
from termloom.cli.preparing import build, named_corpus
from termloom.corpora import encoder_setting


@click.command("build")
@click.argument("corpus")
@click.option("--parse-budget", type=int, help="Tokens to parse. Default: suits the corpus.")
@click.option("--dimensions", type=int, help="Of the vectors.")
@click.option("--epochs", type=int)
@click.option("--window", type=int)
@click.option("--min-count", type=int)
@click.option("--random-seed", "seed", type=int)
@click.option(
    "--encoder",
    is_flag=False,
    flag_value="true",
    type=encoder_setting,
    metavar="[NAME]",
    help="Give the sets a pretrained encoder: the language's default, or a model on Hugging Face. Later "
    "builds keep it, until `--encoder false`.",
)
@click.option("--full", is_flag=True, default=None, help="Train on the whole corpus, not by increment.")
@json_option
def command(corpus: str, as_json: bool, **settings: int | str | None) -> None:
    """Analyse a corpus's new documents and train a new model."""
    result = build(named_corpus(corpus), **settings)
    if as_json:
        print_json(result)
