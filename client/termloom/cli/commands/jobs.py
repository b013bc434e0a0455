from itertools import islice

import click

from termloom.cli.connection import connect
from termloom.cli.output import json_option, note, print_json, print_table
from termloom.cli.progress import progress_bar


@click.group("jobs")
def command() -> None:
    """List, follow and cancel jobs."""


@command.command("list")
@click.option("--corpus")
@click.option("--kind", help="Such as build.")
@click.option("--unfinished", is_flag=True, help="Only those that are queued or running.")
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def list_jobs(corpus: str | None, kind: str | None, unfinished: bool, limit: int, as_json: bool) -> None:
    """List jobs, newest first."""
    jobs = list(islice(connect().jobs.list(corpus, kind, unfinished), limit))
    if as_json:
        print_json([job.fields for job in jobs])
    else:
        rows = ((job.id, job.kind, job.state, job.progress.stage, job.fields["created_at"]) for job in jobs)
        print_table(("id", "kind", "state", "stage", "created"), rows)


@command.command()
@click.argument("job")
def show(job: str) -> None:
    """Print a job as JSON."""
    print_json(connect().jobs.get(job).fields)


@command.command()
@click.argument("job")
@click.option("--timeout", type=click.FloatRange(0), help="Seconds.")
def wait(job: str, timeout: float | None) -> None:
    """Wait for a job, and print its result as JSON."""
    with progress_bar() as show_progress:
        result = connect().jobs.get(job).wait(timeout, show_progress)
    print_json(result)


@command.command()
@click.argument("job")
def cancel(job: str) -> None:
    """Cancel a job."""
    note(f"Job {job}: {connect().jobs.get(job).cancel().state}.")
