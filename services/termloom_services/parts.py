"""The parts of a model: views of what a build stored, and what is derived from those when first needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from termloom_services.annotation import Text
from termloom_shared.plain import RESULTS_VERSION, Json, Progress, digest

T = TypeVar("T")


@dataclass(frozen=True)
class Part(Generic[T]):
    """How to make one stored dataclass (see `tables`) out of others.

    `builder` is "module:function", so that reading a part never imports what builds it. The function takes
    the needed parts in order, then `progress` and the settings as keywords. Raise `version` whenever it
    would give another result. A part that every build makes has a `view` instead: see `Pieces.view`.
    When that changes, raise RESULTS_VERSION.
    """

    name: str
    kind: type[T]
    builder: str = ""
    needs: tuple["Part[Any]", ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    version: int = 1
    stored_as: str | None = None  # The recipe of a part that is given, such as uploaded vectors.
    view: str = ""
    piece: str | None = None  # A piece's recipe. The part then serves every model that has the piece.
    takes_model: bool = False  # As the builder's keyword `model`.

    def recipe(self, text_recipe: str) -> str:
        text_recipe = self.piece or text_recipe
        if self.stored_as:
            return self.stored_as
        if self.view:
            return digest(RESULTS_VERSION, self.name, text_recipe)
        inputs = [need.recipe(text_recipe) for need in self.needs]
        return digest(RESULTS_VERSION, self.name, self.version, dict(self.settings), inputs)

    def build(self, model: "Model", progress: Progress) -> T:
        inputs = [model.get(need) for need in self.needs]
        settings = {**self.settings, "model": model} if self.takes_model else self.settings
        return resolve_name(self.builder)(*inputs, progress=progress, **settings)

    def stored(self, recipe: str) -> "Part[T]":
        """It can only be looked up, but an order that names it does not carry its settings."""
        return Part(self.name, self.kind, stored_as=recipe)

    def as_json(self) -> Json:
        return {
            **vars(self),
            "kind": f"{self.kind.__module__}:{self.kind.__qualname__}",
            "needs": [need.as_json() for need in self.needs],
            "settings": dict(self.settings),
        }

    @staticmethod
    def from_json(fields: Json) -> "Part[Any]":
        needs = tuple(map(Part.from_json, fields["needs"]))
        return Part(**{**fields, "kind": resolve_name(fields["kind"]), "needs": needs})


TEXT = Part("text", Text, view="termloom_services.corpus.views:text_of")


class Model(Protocol):
    """Where services get their parts.

    In a worker, asking for something that is not built yet suspends the job, which starts over once
    it is there. So ask first and compute afterwards.
    """

    @property
    def settings(self) -> Json:
        """The training settings that the user gave."""

    def get(self, part: Part[T]) -> T: ...

    def recipe(self, part: Part[Any]) -> str: ...

    def require(self, *parts: Part[Any]) -> None:
        """Has several parts built at the same time."""

    def build(self, part: Part[Any]) -> None:
        """Makes a part here, where that costs less than a job of its own."""

    def annotated(self, segment: int, sentences: np.ndarray) -> Text:
        """A segment's text, with the sentences of these numbers in it fully annotated."""


def as_built(model: Model, *parts: Part[T]) -> list[Part[T]]:
    """Builds the parts, and gives them as `Part.stored` does."""
    model.require(*parts)
    return [part.stored(model.recipe(part)) for part in parts]
