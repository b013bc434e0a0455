"""Opens many of a corpus's artifacts by their recipes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy.exc import NoResultFound

from termloom_shared.database import Database
from termloom_shared.errors import DomainError
from termloom_shared.records.artifacts import Artifact, find_artifacts
from termloom_shared.storage.cache import ArtifactCache, Stamp

_PAUSE_A_CHECK = 100  # Times as long as it took, as a large model has thousands of files.
_FEW_ARTIFACTS = 40


@dataclass(unsafe_hash=True)
class CorpusShelf:
    corpus_id: str
    database: Database = field(compare=False)
    cache: ArtifactCache = field(compare=False)
    _opened: dict[str, tuple[Artifact, Stamp]] = field(default_factory=dict, compare=False)
    _next_check: float = field(default=0, compare=False)

    def open(self, load: Callable[[Any, Path], Any], kind: Any, recipes: Sequence[str]) -> list[Any]:
        """If cleanup has taken one, that raises `NoResultFound`."""
        found = {recipe: self._opened[recipe][0] for recipe in recipes if recipe in self._opened}
        found |= self._find([recipe for recipe in recipes if recipe not in found])
        records = []
        for recipe in recipes:
            try:
                record, stamp = self.cache.open_piece(found[recipe], load, kind)
            except (DomainError, FileNotFoundError):
                self._find([recipe])
                raise
            records.append(record)
            self._opened[recipe] = found[recipe], stamp
        return records

    def has_changed(self) -> bool:
        """Whether a file that it has opened has been touched since, or has left the cache."""
        started, opened = time.monotonic(), list(self._opened.values())
        if len(opened) > _FEW_ARTIFACTS and started < self._next_check:
            return False
        if not all(self.cache.is_untouched(*one) for one in opened):
            self._opened.clear()
            return True
        self._next_check = started + _PAUSE_A_CHECK * (time.monotonic() - started)
        return False

    def _find(self, recipes: list[str]) -> dict[str, Artifact]:
        if not recipes:
            return {}
        with self.database.read() as session:
            found = find_artifacts(session, self.corpus_id, recipes)
        if len(found) < len(set(recipes)):
            raise NoResultFound("A piece of the model is gone.")
        return found
