import sys
from functools import partial
from itertools import islice
from typing import Any

import click

from termloom.cli.adding import chosen_reading, note_unread, reading_options
from termloom.cli.file_names import names_a_file
from termloom.cli.finding import find
from termloom.cli.groups import DefaultingGroup
from termloom.cli.log_commands import add_log_commands, by_option, note_change, seen_option
from termloom.cli.output import json_option, note, print_json, print_records, print_table, printable
from termloom.cli.preparing import built_corpus, named_corpus
from termloom.cli.progress import follow
from termloom.cli.relations import (
    argument_options,
    print_mentions,
    print_patterns,
    report,
    result_options,
    write_result,
)
from termloom.relations import Relation
from termloom.transport import Json

_ROUND = 10
limit_option = click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True)


@click.group("relations", cls=DefaultingGroup, default=find)
def command() -> None:
    """Find relations, and judge, export and apply stored ones.

    `termloom relations SOURCE --verb sell` is short for `termloom relations find`.
    """


def _relation(corpus: str, name: str) -> Relation:
    return named_corpus(corpus).relations.get(name)


@command.command("list")
@click.argument("corpus")
@json_option
def list_relations(corpus: str, as_json: bool) -> None:
    """List a corpus's relations."""
    relations = [relation.fields for relation in named_corpus(corpus).relations.list()]
    columns = ("name", "method", "mentions", "pairs")
    if as_json:
        print_json(relations)
    else:
        print_table(columns, ([relation.get(column) for column in columns] for relation in relations))


@command.command()
@click.argument("corpus")
@click.argument("name")
def show(corpus: str, name: str) -> None:
    """Print a relation as JSON."""
    print_json(_relation(corpus, name).fields)


@command.command()
@click.argument("source")
@argument_options
@limit_option
@json_option
def suggest(source: str, as_json: bool, **arguments: Any) -> None:
    """Suggest relations that are frequent between two sets or types."""
    result = follow(built_corpus(source).relations.suggest(**arguments))
    if as_json:
        print_json(result)
    else:
        print_patterns(result["suggestions"])


@command.command()
@click.argument("corpus")
@click.argument("name")
@limit_option
@json_option
def questions(corpus: str, name: str, limit: int, as_json: bool) -> None:
    """List the mentions most worth judging."""
    found = _relation(corpus, name).questions(limit)
    if as_json:
        print_json(found)
    else:
        print_mentions(found, with_ids=True)


@command.command("patterns")
@click.argument("corpus")
@click.argument("name")
@click.option("--status", type=click.Choice(["open", "found", "judged"]), default="open", show_default=True)
@limit_option
@json_option
def list_patterns(corpus: str, name: str, status: str, limit: int, as_json: bool) -> None:
    """List the patterns most worth judging, those behind the result, or those judged."""
    found = list(islice(_relation(corpus, name).patterns(status), limit))
    if as_json:
        print_json(found)
    else:
        print_patterns(found)


@command.command()
@click.argument("corpus")
@click.argument("name")
@click.option("--accept", multiple=True, help="The id of a mention or pattern. Repeat it.")
@click.option("--reject", multiple=True)
@click.option("--undecided", multiple=True, help="Take a judgement back.")
@click.option("--patterns", "by_pattern", is_flag=True, help="Ask about patterns instead of mentions.")
@by_option
@seen_option
def judge(
    corpus: str, name: str, by_pattern: bool, by: str | None, seen: int | None, **verdicts: Any
) -> None:
    """Judge mentions and patterns: by their ids or, given none, by answering questions."""
    relation = _relation(corpus, name)
    if any(verdicts.values()):
        relation.judge(**verdicts, by=by, seen=seen)
    else:
        _interview(relation, by_pattern, by=by, seen=seen)
    _report_change(relation)


def _interview(relation: Relation, by_pattern: bool, **signature: Any) -> None:
    seen: set[str] = set()
    answer = ""
    while answer != "q":
        offered = relation.patterns() if by_pattern else relation.questions(100)
        batch = list(islice((one for one in offered if one["id"] not in seen), _ROUND))
        if not batch:
            return
        answers: dict[str, list[str]] = {"y": [], "n": [], "s": []}
        for one in batch:
            seen.add(one["id"])
            if (answer := _ask(one)) == "q":
                break
            answers[answer].append(one["id"])
        if answers["y"] or answers["n"]:
            relation.judge(answers["y"], answers["n"], **signature)


def _ask(question: Json) -> str:
    click.echo(err=True)
    for mention in question.get("examples", [question]):
        note(mention["sentence"])
    subject = question.get("phrase") or f"{question['head']['text']} -> {question['tail']['text']}"
    choices = click.Choice(["y", "n", "s", "q"], case_sensitive=False)
    try:
        return click.prompt(f"{printable(subject)}? yes, no, skip or quit", type=choices, err=True)
    except click.Abort:  # Ctrl-C, or the end of the input.
        return "q"


@command.command()
@click.argument("corpus")
@click.argument("name")
@json_option
def judgements(corpus: str, name: str, as_json: bool) -> None:
    """List the judgements, with those that no longer match."""
    columns = ("id", "judgement", "matched", "document", "head", "tail", "phrase")
    print_records(_relation(corpus, name).judgements(), columns, as_json)


@command.command()
@click.argument("corpus")
@click.argument("name")
@result_options
def export(corpus: str, name: str, **options: Any) -> None:
    """Print or save a relation's mentions or pairs."""
    write_result(_relation(corpus, name), **options)


@command.command("apply")
@click.argument("corpus")
@click.argument("name")
@click.argument("inputs", nargs=-1)
@click.option(
    "--text", "texts", multiple=True, help="A text, even if it looks like a file's name. Repeat it."
)
@partial(reading_options, masks=False)
@click.option("--negated", is_flag=True, help="Include negated mentions.")
@json_option
def apply_relation(
    corpus: str, name: str, inputs: tuple[str, ...], texts: tuple[str, ...], negated: bool, as_json: bool
) -> None:
    """Find a relation in text that is not in the corpus.

    Each of the INPUTS is a file, a folder, a URL or a text. A hyphen stands for a text on standard input.
    """
    if not (inputs or texts):
        raise click.UsageError("Give files or texts.")
    files = [one for one in inputs if names_a_file(one)]
    typed = [sys.stdin.read() if one == "-" else one for one in inputs if one not in files]
    relation, found = _relation(corpus, name), []
    if files:
        result = follow(relation.extract_files(files, negated=negated, **chosen_reading()[0]))
        note_unread(result)
        found += result["mentions"]
    if typed or texts:
        found += relation.extract([{"text": text} for text in (*typed, *texts)], negated=negated)
    if as_json:
        print_json(found)
    else:
        print_mentions(found)


@command.command()
@click.argument("corpus")
@click.argument("name")
@click.confirmation_option(prompt="Delete the relation with its judgements?")
def delete(corpus: str, name: str) -> None:
    """Delete a relation with its judgements."""
    _relation(corpus, name).delete()
    note(f"Deleted {name}.")


def _report_change(relation: Relation) -> None:
    report(relation)
    note_change(relation)


add_log_commands(command, _relation, _report_change)
