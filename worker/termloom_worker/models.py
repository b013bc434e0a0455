"""A stored model as the services see it. What is missing gets built by batch jobs while the asker waits."""

from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import numpy as np
from sqlalchemy import update

from termloom_services.annotation import Text
from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.segments import SEGMENT_TEXT
from termloom_services.parts import TEXT, Part
from termloom_services.pieces import Pieces
from termloom_shared.errors import NotFound
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import AssemblyParams, PartParams
from termloom_shared.plain import RESULTS_VERSION, Json, digest
from termloom_shared.records.artifacts import Artifact, find_artifact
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

    def sampled_label(self, where: Json | None = None) -> Json:
        """For a result whose statistics come from the corpus's sample."""
        return self.label() | self.get(CORPUS).note(where)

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
            self._hold()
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
            with self._job.read() as session:
                source = (part.piece and find_artifact(session, self._job.corpus_id, part.piece)) or self.text
            self._job.store(record, part.name, self.recipe(part), source.id)

    def annotated(self, segment: int, sentences: np.ndarray) -> Text:
        text = self.pieces.one(SEGMENT_TEXT, segment)
        if text.parses.covered[sentences].all():
            return text
        from termloom_services.building.texts import tag_again
        from termloom_worker.annotating import annotated_sentences, annotation_orders, packed_choices
        from termloom_worker.shards import model_shards

        positions = {shard["position"] for shard in self.pieces.catalog.segments[segment]["shards"]}
        shards = [one for one in model_shards(self._job, self.record.id) if one.record.position in positions]

        def orders() -> list[Order]:
            covered = [annotated_sentences(shard, shard.tokens()) for shard in shards]
            wanted = np.zeros(sum(map(len, covered)), bool)
            wanted[sentences] = True
            by_shard = np.split(wanted, np.cumsum([len(mask) for mask in covered])[:-1])
            return annotation_orders(
                self._job,
                packed_choices(shards, [mask & ~done for mask, done in zip(by_shard, covered, strict=True)]),
            )

        self._job.fan_out(f"parse-{digest(segment, sentences.tolist())}", "parsing", orders)
        return tag_again(self.pieces, segment, [shard.annotated() for shard in shards])

    def _hold(self) -> None:
        """Keeps what has been found from cleanup, as the children cannot make what they only look up."""
        owner = self._job.record.root_id
        if ids := [one.id for one in self._artifacts.values() if one.job_id != owner]:
            with self._job.write() as session:
                session.execute(update(Artifact).where(Artifact.id.in_(ids)).values(job_id=owner))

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
