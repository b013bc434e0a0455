"""A stored model as the services see it. What is missing gets built by batch jobs while the asker waits."""

from itertools import count
from typing import Any, TypeVar

import numpy as np
from sqlalchemy import select

from termloom_services.parts import TEXT, Part
from termloom_shared.errors import NotFound
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import AssemblyParams, PartParams
from termloom_shared.plain import RESULTS_VERSION, Json, digest
from termloom_shared.records.artifacts import Artifact, find_artifact
from termloom_shared.records.corpora import CorpusModel, ModelShard, model_label, no_model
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
        self._artifacts = {self.text.recipe: self.text}
        self._loaded: dict[str, Any] = {}

    @property
    def settings(self) -> Json:
        return self.record.settings

    def label(self) -> Json:
        with self._job.read() as session:
            return model_label(session, self.record)

    def recipe(self, part: Part[Any]) -> str:
        return part.recipe(self.text.recipe)

    def get(self, part: Part[T]) -> T:
        recipe = self.recipe(part)
        if recipe not in self._loaded:
            self._loaded[recipe] = self._job.load(part.kind, self.artifact(part))
        return self._loaded[recipe]

    def artifact(self, part: Part[Any]) -> Artifact:
        self.require(part)
        return self._artifacts[self.recipe(part)]

    def has(self, part: Part[Any]) -> bool:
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
        from termloom_worker.annotating import annotated_sentences, annotation_orders
        from termloom_worker.shards import stored_shards, text_recipe

        with self._job.read() as session:
            shard_ids = session.scalars(
                select(ModelShard.shard_id).where(ModelShard.model_id == self.record.id)
            ).all()
        shards = stored_shards(self._job, shard_ids)
        step = digest(self.text.id, np.unique(sentences).tolist())

        def orders() -> list[Order]:
            covered = [annotated_sentences(shard, shard.tokens()) for shard in shards]
            wanted = np.zeros(sum(map(len, covered)), bool)
            wanted[sentences] = True
            by_shard = np.split(wanted, np.cumsum([len(mask) for mask in covered])[:-1])
            return annotation_orders(
                shards, [mask & ~done for mask, done in zip(by_shard, covered, strict=True)]
            )

        self._job.fan_out(f"parse-{step}", "parsing", orders)
        with self._job.read() as session:
            if found := find_artifact(session, self._job.corpus_id, text_recipe(shards)):
                return StoredModel(self._job, found.id)
        assembly = Order(AssemblyParams(shards=shard_ids), model_id=self.record.id)
        [result] = self._job.fan_out(f"assemble-{step}", "assembling", lambda: [assembly])
        return StoredModel(self._job, result["text"])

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
