"""A model without a server, for benchmarks and tests."""

import tempfile
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeVar

import numpy as np
from xxhash import xxh3_64_hexdigest

from termloom_services.analysis.analyzer import Analyzer
from termloom_services.analysis.assembly import AnnotatedShard
from termloom_services.analysis.layers import keep_sentences
from termloom_services.analysis.shards import annotate
from termloom_services.analysis.tokens import take_documents
from termloom_services.annotation import Layers, Text, Tokens
from termloom_services.arrays import tables
from termloom_services.arrays.ranges import cuts
from termloom_services.building import pipeline, planning
from termloom_services.building.drafts import Draft
from termloom_services.building.local import LocalWorkshop
from termloom_services.building.texts import tag_again
from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.segment_views import SEGMENTS
from termloom_services.corpus.segments import SEGMENT_TEXT
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Part
from termloom_services.pieces import Pieces
from termloom_shared.plain import SAMPLE_TOKENS, Json, digest, no_progress
from termloom_shared.settings import SEGMENT_TOKENS

T = TypeVar("T")


class FolderModel:
    """Builds in this process what it is asked for, and keeps the parts in a folder by recipe.

    `text` is as it was given. The part TEXT numbers its forms otherwise.
    """

    def __init__(
        self,
        folder: Path,
        text: Text,
        settings: Json | None = None,
        analyzer: Analyzer | None = None,
        segment_tokens: int = SEGMENT_TOKENS,
        sample_tokens: int = SAMPLE_TOKENS,
    ) -> None:
        self.folder, self.settings, self.analyzer = Path(folder), settings or {}, analyzer
        self.text, self._segment_tokens, self._sample_tokens = text, segment_tokens, sample_tokens
        self._text_recipe = digest(_recipe_of(text), self.settings, segment_tokens, sample_tokens)
        self._loaded: dict[str, Any] = {}

    @cached_property
    def workshop(self) -> LocalWorkshop:
        self.folder.mkdir(parents=True, exist_ok=True)
        return LocalWorkshop(Path(tempfile.mkdtemp(dir=self.folder)))

    @cached_property
    def _indexed(self) -> Draft:
        shards = store_shards(self.workshop, self.text, self._segment_tokens // 2)
        draft = planning.plan_training(
            self.text.language, shards, self.settings, None, self._segment_tokens, self._sample_tokens
        )
        return pipeline.index_corpus(self.workshop, draft)

    @cached_property
    def _index(self) -> Pieces:
        return Pieces(self._indexed.catalog, self.workshop)

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces(pipeline.describe_terms(self.workshop, self._indexed).finished(), self.workshop)

    def recipe(self, part: Part[Any]) -> str:
        return part.recipe(self._text_recipe)

    def get(self, part: Part[T]) -> T:
        if part.view:
            return (self._index if part in (TEXT, WORDS, TERMS, SEGMENTS, CORPUS) else self.pieces).view(
                part.view
            )
        recipe = self.recipe(part)
        if recipe not in self._loaded:
            place = self.folder / f"{part.name}-{recipe}"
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

    def build(self, part: Part[Any]) -> None:
        self.get(part)

    def annotated(self, segment: int, sentences: np.ndarray) -> Text:
        """Without an analyzer, the text stays as it is."""
        text, shards = self._index.one(SEGMENT_TEXT, segment), []
        wanted = np.isin(np.arange(len(text.repeated)), sentences) & ~text.tags.covered
        if self.analyzer is None or not wanted.any():
            return text
        for shard in self._index.catalog.segments[segment]["shards"]:
            [documents] = self._index.open(DocumentTable, [shard["documents"]])
            [tokens] = self._index.open(Tokens, [shard["tokens"]])
            own, wanted = np.split(wanted, [len(tokens.opens_block)])
            layers = self._index.open(Layers, shard["layers"])
            layers += [annotate(self.analyzer, documents.table, tokens, own)] if own.any() else []
            shards.append(AnnotatedShard(documents.table, tokens, layers))
        return tag_again(self._index, segment, shards)


def store_shards(workshop: LocalWorkshop, text: Text, tokens: int, first_position: int = 0) -> list[Json]:
    """The text in shards of about so many tokens, as `planning` takes them."""
    layers, documents, shards = (
        Layers(text.tags, text.entities, text.parses),
        np.arange(len(text.documents)),
        [],
    )
    bounds = cuts(text.tokens.sentence_starts[text.tokens.document_starts], tokens).tolist()
    for first, end in pairwise([0, *bounds[1:-1], len(documents)]):
        own = take_documents(text.tokens, documents[first:end])
        kept = np.repeat((documents >= first) & (documents < end), np.diff(text.tokens.document_starts))
        shards.append(
            {
                "documents": workshop.put(DocumentTable(text.documents[first:end])),
                "tokens": workshop.put(own),
                "layers": [workshop.put(keep_sentences(layers, text.tokens, kept))],
                "content": token_hex(),
                "annotation": [],
                "position": first_position + len(shards),
                "size": len(own.form),
            }
        )
    return shards


def _recipe_of(text: Text) -> str:
    arrays = (text.tokens.form, text.tags.lemma, text.tags.pos, text.entities.kind, text.parses.dep)
    return digest(
        text.tokens.forms[:1000].to_pylist(), [xxh3_64_hexdigest(np.asarray(array)) for array in arrays]
    )
