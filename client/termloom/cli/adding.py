"""Sends sources to a corpus, and says what became of them."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

import click

from termloom.cli.output import note
from termloom.cli.progress import follow, progress_bar
from termloom.corpora import Corpus
from termloom.errors import TermloomError
from termloom.jobs import Job, Progress
from termloom.sources import files_of, stamp_of
from termloom.transport import Json
from termloom.uploads import send_files

Command = TypeVar("Command", bound=Callable[..., Any])

_SHOWN = 10
_KEY = "termloom.reading"
_OPTIONS: dict[str, Json] = {
    "--text-field": {"help": "The field or column with the text. Default: found."},
    "--id-field": {"help": "The field or column with the id. Default: found."},
    "--input-format": {"help": "Such as text, csv or jsonl. Default: told from each file."},
    "--encoding": {"help": "Default: detected."},
    "--mask": {"multiple": True, "type": click.Choice(["email", "phone"]), "help": "Mask these. Repeat it."},
    "--mask-pattern": {"multiple": True, "help": "Mask what this regular expression matches. Repeat it."},
}
_API_NAMES = {"input_format": "format", "mask_pattern": "mask_patterns"}


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several of click's decorators as one."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def reading_options(command: Command, masks: bool = True, files: bool = True) -> Command:
    """The command's function does not get them; `chosen_reading` does."""

    def keep(context: click.Context, option: click.Parameter, value: Any) -> None:
        if value:
            context.meta.setdefault(_KEY, {})[_API_NAMES.get(option.name or "", option.name)] = value

    for flag, settings in reversed(_OPTIONS.items()):
        if masks if flag.startswith("--mask") else files:
            command = click.option(flag, expose_value=False, callback=keep, **settings)(command)
    return command


def chosen_reading() -> tuple[Json, Json]:
    """The options for one upload, and the masks, which a new corpus keeps for all its uploads."""
    chosen = dict(click.get_current_context().meta.get(_KEY, {}))
    return chosen, {name: chosen.pop(name) for name in ("mask", "mask_patterns") if name in chosen}


def add_sources(corpus: Corpus, sources: Sequence[str], reuse: bool = False, **options: Any) -> list[Json]:
    """A result for each job. With `reuse`, files that the corpus has from its last upload are not sent."""
    prefixes = [source for source in sources if source.startswith("s3://")]
    if options.get("mirror") and prefixes and len(sources) > 1:
        raise TermloomError("invalid_request", "An S3 prefix can be mirrored only as the one source.")
    results = [_report(corpus.fetch(prefix, **options)) for prefix in prefixes]
    if len(prefixes) == len(sources):
        return results
    unsent: list[tuple[str, str]] = []
    files = files_of([s for s in sources if s not in prefixes], lambda *skipped: unsent.append(skipped))
    if reuse:
        settings = sorted(options.items()), [corpus.fields[name] for name in ("mask", "mask_patterns")]
        options["stamp"] = stamp_of(files, settings)
        if options["stamp"] and options["stamp"] == corpus.fields["stamp"]:
            return results
    with progress_bar() as show:
        job = send_files(
            corpus.transport,
            f"{corpus.path}/documents",
            files,
            options,
            lambda sent, total: show(Progress("uploading", sent, total, None)),
            lambda *skipped: unsent.append(skipped),
        )
    _list("Not sent:", [{"source": name, "detail": why} for name, why in unsent], len(unsent), "")
    return [*results, _report(job)]


def note_unread(result: Json) -> None:
    """For a job that has read new files without adding them."""
    for lead, kind in (("Skipped", "skipped"), ("Note on", "warnings")):
        _list(lead, result[kind], len(result[kind]), ": see the job's result")


def _report(job: Job) -> Json:
    result = follow(job)
    counts = [f"{result[what]} {what}" for what in ("added", "replaced", "unchanged", "deleted")]
    note(f"Documents: {', '.join(counts if result['deleted'] else counts[:-1])}.")
    more = f": see `termloom jobs show {job.id}`"
    _list("Skipped", result["skipped"], sum(result["skipped_counts"].values()), more)
    _list("Note on", result["warnings"], sum(result["warning_counts"].values()), more)
    return result


def _list(lead: str, entries: Sequence[Json], total: int, more: str) -> None:
    for entry in entries[:_SHOWN]:
        note(f"{lead} {entry['source']}: {entry['detail']}")
    if total > _SHOWN:
        note(f"{lead} {total - _SHOWN} more{more}.")
