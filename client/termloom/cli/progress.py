"""Shows a job's progress on stderr: a bar on a terminal, a line for each stage in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from termloom.cli.output import note, printable
from termloom.errors import TermloomError
from termloom.jobs import Job, Progress
from termloom.transport import Json


def follow(job: Job) -> Json:
    """The job's result. Ctrl-C cancels the job."""
    if job.finished:
        return job.wait()
    try:
        with progress_bar() as show:
            return job.wait(on_progress=show)
    except (KeyboardInterrupt, SystemExit):
        with suppress(TermloomError):
            job.cancel()
        raise


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield _stage_lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[left]}"),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("", total=None, left="")

        def show(progress: Progress) -> None:
            left = (
                ""
                if progress.seconds_left is None
                else "{}:{:02} left".format(*divmod(progress.seconds_left, 60))
            )
            stage = printable(progress.stage)
            display.update(
                task, description=stage, completed=progress.done, total=progress.total or None, left=left
            )

        yield show


def _stage_lines() -> Callable[[Progress], None]:
    seen = {"queued", "starting"}

    def show(progress: Progress) -> None:
        if progress.stage not in seen:
            seen.add(progress.stage)
            note(f"{progress.stage}...")

    return show
