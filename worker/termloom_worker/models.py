"""A stored model as the services see it. What is missing gets built by batch jobs while the asker waits."""

from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import numpy as np

from termloom_services.annotation import Text
from termloom_services.parts import TEXT, Part
from termloom_services.pieces import Pieces
from termloom_shared.errors import NotFound
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import AssemblyParams, PartParams
from termloom_shared.plain import RESULTS_VERSION, Json, digest
from termloom_shared.records.artifacts import Artifact, find_artifact, find_artifacts
from termloom_shared.records.corpora import CorpusModel, model_label, no_model
from termloom_worker.running import RunningJob

T = TypeVar("T")


class StoredModel:
    """The model that the job has pinned."""

    def __init__(self, job: RunningJob, text_id: str | None = None) -> None:
        self._job = job
        if job.model_id is None:
            raise no_model(job.corpus)
        with job.read() as session:
            self.record = session.get_one(CorpusModel, job.model_id)
            self.text = session.get_one(Artifact, text_id or self.record.text_id)
        if self.text.is_outdated and text_id is None:
            # No code reads what an earlier release made of the shards.
            order = Order(AssemblyParams(), lane=f"model-{self.record.id}", model_id=self.record.id)
            job.fan_out(f"anew-{self.text.id}", "assembling", lambda: [order])
        self._artifacts: dict[str, Artifact] = {}
        self._loaded: dict[str, Any] = {}

    @property
    def settings(self) -> Json:
        return self.record.settings

    @cached_property
    def pieces(self) -> Pieces:
        return self._job.pieces(self.text)

    def label(self) -> Json:
        with self._job.read() as session:
            return model_label(session, self.record)

    def recipe(self, part: Part[Any]) -> str:
        return part.recipe(self.text.recipe)

    def get(self, part: Part[T]) -> T:
        recipe = self.recipe(part)
        if recipe not in self._loaded:
            self._loaded[recipe] = (
                self.pieces.view(part.view) if part.view else self._job.load(part.kind, self.artifact(part))
            )
        return self._loaded[recipe]

    def artifact(self, part: Part[Any]) -> Artifact:
        self.require(part)
        return self.text if part.view else self._artifacts[self.recipe(part)]

    def has(self, part: Part[Any]) -> bool:
        if part.view:
            return True
        recipe = self.recipe(part)
        if recipe not in self._artifacts:
            with self._job.read() as session:
                if found := find_artifact(session, self._job.corpus_id, recipe):
                    self._artifacts[recipe] = found
        return recipe in self._artifacts

    def require(self, *parts: Part[Any]) -> None:
        for attempt in count():  # Cleanup may take a tagger that is outdated before the job gets to it.
            if not (missing := self._missing(parts)):
                return
            # A lane for each recipe: whoever else needs the part waits for it instead of building it too.
            orders = [
                Order(
                    PartParams(part=part.as_json(), text=self.text.id, results_version=RESULTS_VERSION),
                    lane=recipe,
                    model_id=self.record.id,
                )
                for recipe, part in missing.items()
            ]
            self._job.fan_out(digest(list(missing), attempt), "training", orders.copy)

    def build(self, part: Part[Any]) -> None:
        """In this job, not in one that waits for a slot."""
        if not self.has(part):
            self.require(*part.needs)
            record = part.build(self, self._job.progress(part.name))
            self._job.store(record, part.name, self.recipe(part), self.text.id)

    def annotated(self, sentences: np.ndarray) -> "StoredModel":
        if self.get(TEXT).parses.covered[sentences].all():
            return self
        from termloom_services.building.pipeline import with_layers
        from termloom_worker.annotating import annotated_sentences, annotation_orders, packed_choices
        from termloom_worker.shards import described_shards, model_shards
        from termloom_worker.workshop import SharedWorkshop

        shards = model_shards(self._job, self.record.id)
        step = digest(self.text.id, np.unique(sentences).tolist())

        def orders() -> list[Order]:
            covered = [annotated_sentences(shard, shard.tokens()) for shard in shards]
            wanted = np.zeros(sum(map(len, covered)), bool)
            wanted[sentences] = True
            by_shard = np.split(wanted, np.cumsum([len(mask) for mask in covered])[:-1])
            return annotation_orders(
                self._job,
                packed_choices(shards, [mask & ~done for mask, done in zip(by_shard, covered, strict=True)]),
            )

        self._job.fan_out(f"parse-{step}", "parsing", orders)
        described = self._job.remember(f"shards-{step}", lambda: described_shards(self._job, shards))
        recipe = digest(self.text.recipe, [shard["annotation"] for shard in described])
        if not (found := self._job.reuse(recipe)):
            catalog = with_layers(
                SharedWorkshop(self._job, f"assemble-{step}"), self.pieces.catalog, described
            )
            found = self._job.store(catalog, "text", recipe, self.text.id)
        # Should another job have stored the same, its pieces are the ones.
        own = set(self._job.pieces(found).catalog.recipes()) - set(self.pieces.catalog.recipes())
        with self._job.write() as session:
            for piece in find_artifacts(session, self._job.corpus_id, list(own)).values():
                piece.source_id = found.id
        return StoredModel(self._job, found.id)

    def _missing(self, parts: tuple[Part[Any], ...]) -> dict[str, Part[Any]]:
        """By recipe, each after the parts that it needs."""
        missing: dict[str, Part[Any]] = {}
        for part in parts:
            if self.has(part):
                continue
            if not part.builder:
                raise NotFound("part_deleted", f"The {part.name} have been deleted. Upload them again.")
            missing |= self._missing(part.needs)
            missing[self.recipe(part)] = part
        return missing


def model_text(job: RunningJob, model: CorpusModel) -> Text:
    """Also of one that an earlier release stored."""
    from termloom_services.analysis.assembly import join_shards
    from termloom_worker.shards import model_shards

    if not model.is_outdated:
        return job.view(model.text_id, TEXT)
    return join_shards(
        model.summary["language"], [shard.annotated() for shard in model_shards(job, model.id)]
    )
