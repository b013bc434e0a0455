"""`termloom relations SOURCE`: from seeds to a result in one go."""

import hashlib
import re
from typing import Any

import click

from termloom.cli.file_names import TERM
from termloom.cli.preparing import built_corpus, corpus_options
from termloom.cli.progress import follow
from termloom.cli.relations import argument_options, report, result_options, write_result
from termloom.transport import Json

_DEFINITION = (
    "seed_verbs",
    "seed_pairs",
    "seed_patterns",
    "head_set",
    "tail_set",
    "head_types",
    "tail_types",
    "method",
    "similarity",
    "symmetric",
)


@click.command()
@click.argument("source")
@click.option("--verb", "seed_verbs", multiple=True, type=TERM, help='Such as sell or "work for". Repeat it.')
@click.option(
    "--pair", "seed_pairs", nargs=2, multiple=True, metavar="HEAD TAIL", help="A true pair. Repeat it."
)
@click.option("--pattern", "seed_patterns", multiple=True, help="An id from `termloom relations suggest`.")
@argument_options
@click.option("--symmetric", is_flag=True, help="It holds both ways, like being married.")
@click.option("--name", help="Store the relation under this name. Default: made from the seeds.")
@click.option("--method", help="default, ice, exact, pairs, embedding or arguments.")
@click.option(
    "-k", "--similarity", type=click.FloatRange(0, 1), help="The cut-off of embedding and arguments."
)
@result_options
@corpus_options
def find(source: str, name: str | None, language: str | None, analyzer: str | None, **options: Any) -> None:
    """Find who does what to whom, from a verb or a few pairs.

    SOURCE is a file, a folder or the name of a corpus. Files are uploaded and built the first time.
    The relation is stored, so that the other commands can improve and export it.
    """
    definition = {key: options.pop(key) for key in _DEFINITION}
    if not (definition["seed_verbs"] or definition["seed_pairs"] or definition["seed_patterns"]):
        raise click.UsageError("Give a --verb, a --pair or a --pattern to start from.")
    relations = built_corpus(source, language, analyzer).relations
    relation = relations.get(follow(relations.start(name or _name_for(definition), **definition))["name"])
    report(relation)
    write_result(relation, **options)


def _name_for(definition: Json) -> str:
    """The same definition gets the same name and judgements, and another never overwrites it."""
    given = {key: value for key, value in definition.items() if value}
    words = definition["seed_verbs"] or (definition["seed_pairs"] or [["pattern"]])[0]
    if given.keys() == {"seed_verbs"} and len(words) == 1 and re.fullmatch(r"\w{1,40}", words[0]):
        return words[0]
    stem = re.sub(r"[\W_]+", "-", "-".join(words).lower()).strip("-")[:40] or "relation"
    return f"{stem}-{hashlib.sha256(repr(given).encode()).hexdigest()[:6]}"
