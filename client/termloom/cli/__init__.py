"""The `termloom` command."""

import os
import signal
import sys

import click

from termloom.cli import commands
from termloom.cli.groups import PackageGroup
from termloom.cli.output import printable
from termloom.errors import TermloomError


class _Termloom(PackageGroup):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects.
        except TermloomError as error:
            raise click.ClickException(printable(error.detail)) from error
        except OSError as error:
            subject = f"{os.fsdecode(error.filename)}: " if error.filename else ""
            raise click.ClickException(printable(f"{subject}{error.strerror or error}")) from error


@click.group(
    "termloom",
    cls=_Termloom,
    package=commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="termloom")
def termloom() -> None:
    """Entity sets, relations and a thesaurus from raw text.

    Commands use the server at TERMLOOM_URL, with TERMLOOM_API_KEY. Without one they use the local server in
    TERMLOOM_DATA, and start it for as long as they need it.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    termloom(prog_name="termloom")
