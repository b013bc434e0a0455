import re
from dataclasses import asdict
from typing import Any

import click

from termloom.cli.file_names import TERM
from termloom.cli.judging import judge_in_rounds, note_estimate
from termloom.cli.output import json_option, note, print_json, printable
from termloom.cli.preparing import built_corpus, corpus_options
from termloom.cli.progress import follow
from termloom.cli.proposals import (
    method_options,
    note_unknown,
    print_candidates,
    print_growth,
    print_suggestions,
    weight_option,
)
from termloom.corpora import Corpus
from termloom.errors import ApiError
from termloom.expansions import Expansion
from termloom.sets import EntitySet
from termloom.transport import Json


@click.command("expand")
@click.argument("source")
@click.option("-s", "--seed", "seeds", multiple=True, type=TERM, help="A member of the set. Repeat it.")
@click.option(
    "--reject", "rejected", multiple=True, type=TERM, help="A term that does not belong. Repeat it."
)
@weight_option
@click.option("--set", "name", help="Go on from this stored set, and keep the seeds in it.")
@click.option("-i", "--interactive", is_flag=True, help="Answer yes, no or undecided, round after round.")
@click.option("--unattended", is_flag=True, help="Grow the set without a judge, until it drifts.")
@click.option("--past-drift", is_flag=True, help="When unattended, go on to --limit though the set drifts.")
@click.option(
    "-n", "--limit", type=int, help="Proposals a round (20), or members at most when unattended (500)."
)
@click.option(
    "--why", "reasons", is_flag=True, help="Show the contexts shared with the members, not examples."
)
@method_options
@corpus_options
@json_option
def command(
    source: str,
    seeds: tuple[str, ...],
    rejected: tuple[str, ...],
    weights: Json | None,
    name: str | None,
    interactive: bool,
    unattended: bool,
    past_drift: bool,
    limit: int | None,
    reasons: bool,
    language: str | None,
    analyzer: str | None,
    as_json: bool,
    **method: Any,
) -> None:
    """Grow an entity set from a few seeds.

    SOURCE is a file, a folder or the name of a corpus. Files are uploaded and built the first time. Without
    seeds or a set, whole sets are suggested to start from.
    """
    if interactive and unattended:
        raise click.UsageError("Choose either --interactive or --unattended.")
    if past_drift and not unattended:
        raise click.UsageError("--past-drift goes with --unattended.")
    if not (seeds or name) and (interactive or unattended or rejected or weights):
        raise click.UsageError("Give a --seed or a stored --set.")
    corpus = built_corpus(source, language, analyzer)
    if not (seeds or name):
        (print_json if as_json else print_suggestions)(follow(corpus.sets.suggest(limit)))
        note("Pass a few members of one set as --seed to grow it.")
        return
    given = {"rejected": rejected, "weights": weights}
    stored = _stored_set(corpus, name or _name_for(seeds[0]), seeds, given) if name or interactive else None
    if stored and interactive:
        judge_in_rounds(stored, {"limit": limit, **method})
        note(f"The set is stored as {stored.name}. Go on with --set {stored.name}, or see `termloom sets`.")
        print_json(stored.reload().fields) if as_json else click.echo(
            "\n".join(map(printable, stored.members))
        )
        if stored.open:
            note_estimate(stored)
    elif unattended:
        method["stop_at_drift"] = not past_drift
        growth = follow(
            stored.grow(limit, **method) if stored else corpus.grow(seeds, limit, **given, **method)
        )
        note_unknown(growth["unknown"])
        (print_json if as_json else print_growth)(growth)
    else:
        options = {"limit": limit, **method}
        job = (
            stored.start_expansion(**options) if stored else corpus.start_expansion(seeds, **given, **options)
        )
        expansion = Expansion.from_result(follow(job))
        note_unknown(expansion.unknown)
        print_json(asdict(expansion)) if as_json else print_candidates(expansion, reasons)


def _stored_set(corpus: Corpus, name: str, seeds: tuple[str, ...], given: Json) -> EntitySet:
    try:
        stored = corpus.sets.get(name)
    except ApiError as error:
        if error.code != "set_not_found" or not seeds:
            raise
        corpus.expand(seeds, limit=1)  # Misspelt seeds must not leave a set behind.
        return corpus.sets.create(name, seeds, open=True, **given)
    new = [seed for seed in seeds if seed not in stored.members]
    return stored.judge(new, given["rejected"], weights=given["weights"])


def _name_for(seed: str) -> str:
    return re.sub(r"[\W_]+", "-", seed.lower()).strip("-")[:60] or "set"
