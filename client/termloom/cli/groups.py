from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

import click


class PackageGroup(click.Group):
    """Its commands are the modules of a package, each imported when it is needed."""

    def __init__(self, *args: Any, package: ModuleType, **options: Any) -> None:
        super().__init__(*args, **options)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in iter_modules(self._package.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{self._package.__name__}.{cmd_name.replace('-', '_')}").command


class DefaultingGroup(click.Group):
    """Arguments that start with none of its commands go to the default one."""

    def __init__(self, *args: Any, default: click.Command, **options: Any) -> None:
        super().__init__(*args, **options)
        self.add_command(default)
        self._default = default

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in self.commands:
            return super().resolve_command(ctx, args)
        return self._default.name, self._default, args

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options = True
        return super().parse_args(ctx, args)
