"""Runs a build's steps one after the other in this process."""

from collections.abc import Callable, Sequence
from pathlib import Path
from secrets import token_hex
from typing import Any

from termloom_services.arrays import tables
from termloom_services.building.drafts import Draft, StepTask
from termloom_services.pieces import Shelf
from termloom_shared.plain import Progress, no_progress

_A_TASK = 1000  # Units of progress.


class LocalWorkshop:
    """It is its own shelf: a folder for each record that it makes, and `elsewhere` for all others."""

    def __init__(
        self,
        folder: Path,
        elsewhere: Shelf | None = None,
        progress: Callable[[str], Progress] = lambda _: no_progress,
    ) -> None:
        self._folder, self._elsewhere, self._progress = folder, elsewhere, progress
        self.made: dict[str, Path] = {}
        self._opened: dict[str, Any] = {}

    @property
    def shelf(self) -> Shelf:
        """As an attribute it would make a cycle, and the files would stay mapped after the build."""
        return self

    def run(self, stage: str, draft: Draft, tasks: Sequence[StepTask]) -> list[dict[str, str]]:
        results, report = list[dict[str, str]](), self._progress(stage)

        def progress(done: int, total: int) -> None:
            report(len(results) * _A_TASK + done * _A_TASK // max(total, 1), len(tasks) * _A_TASK)

        for task in tasks:
            progress(0, 1)
            made = task.run(draft, self, progress)
            results.append({piece.name: self.put(made.pop(piece)) for piece in list(made)})
        return results

    def put(self, record: Any) -> str:
        recipe = token_hex(16)
        self.made[recipe] = self._folder / recipe
        tables.save(record, self.made[recipe])
        return recipe

    def has_changed(self) -> bool:
        return False

    def open(self, load: Callable[[Any, Path], Any], kind: Any, recipes: Sequence[str]) -> list[Any]:
        missing = [recipe for recipe in recipes if recipe not in self._opened]
        self._opened |= {recipe: load(kind, self.made[recipe]) for recipe in missing if recipe in self.made}
        if others := [recipe for recipe in missing if recipe not in self.made]:
            assert self._elsewhere
            self._opened |= zip(others, self._elsewhere.open(load, kind, others), strict=True)
        return [self._opened[recipe] for recipe in recipes]
