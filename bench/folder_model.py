"""A model without a server, for benchmarks and tests."""

import tempfile
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from xxhash import xxh3_64_hexdigest

from termloom_services.analysis.analyzer import Analyzer
from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.shards import annotate
from termloom_services.annotation import Layers, Text
from termloom_services.arrays import tables
from termloom_services.parts import TEXT, Part
from termloom_shared.plain import Json, digest, no_progress

T = TypeVar("T")


class FolderModel:
    """Builds parts in this process when they are asked for, and keeps them in a folder by recipe."""

    def __init__(
        self, folder: Path, text: Text, settings: Json | None = None, analyzer: Analyzer | None = None
    ) -> None:
        self.folder, self.text, self.settings, self.analyzer = Path(folder), text, settings or {}, analyzer
        self._text_recipe = _recipe_of(text)
        self._loaded: dict[str, Any] = {}

    def recipe(self, part: Part[Any]) -> str:
        return part.recipe(self._text_recipe)

    def get(self, part: Part[T], kept_in: Path | None = None) -> T:
        if part == TEXT:
            return cast(T, self.text)
        recipe = self.recipe(part)
        if recipe not in self._loaded:
            place = (kept_in or self.folder) / f"{part.name}-{recipe}"
            if not place.exists():
                record = part.build(self, no_progress)
                place.parent.mkdir(parents=True, exist_ok=True)
                draft = Path(tempfile.mkdtemp(dir=place.parent))
                tables.save(record, draft)
                draft.rename(place)
            self._loaded[recipe] = tables.load(part.kind, place)
        return self._loaded[recipe]

    def given(self, part: Part[T], content: T) -> Part[T]:
        """Holds a part that has no builder, such as an upload."""
        self._loaded[self.recipe(part)] = content
        return part

    def require(self, *parts: Part[Any]) -> None:
        for part in parts:
            self.get(part)

    def annotated(self, sentences: np.ndarray) -> "FolderModel":
        """Without an analyzer, the text stays as it is."""
        text = self.text
        wanted = np.zeros(len(text.repeated), bool)
        wanted[sentences] = True
        wanted &= ~text.tags.covered
        if self.analyzer is None or not wanted.any():
            return self
        known = Layers(text.tags, text.entities, text.parses)
        added = annotate(self.analyzer, text.documents, text.tokens, wanted)
        fuller = assemble(text.language, [AnnotatedShard(text.documents, text.tokens, [known, added])])
        return FolderModel(self.folder, fuller, self.settings, self.analyzer)


def _recipe_of(text: Text) -> str:
    arrays = (text.tokens.form, text.tags.lemma, text.tags.pos, text.entities.kind, text.parses.dep)
    return digest(text.tokens.forms[:1000].to_pylist(), [xxh3_64_hexdigest(array) for array in arrays])
