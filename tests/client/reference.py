"""Writes docs/commands.md from the commands' own help."""

from pathlib import Path

import click

from termloom.cli import termloom

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=100)
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(command.get_command(context, child), child, context)
    else:
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"


def reference():
    about = "The help of every command; `make docs` writes this page. [cli.md](cli.md) has the basics."
    title = f"# Commands\n\n{about}\n"
    return "\n".join([title, *sections(termloom, "termloom")])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
