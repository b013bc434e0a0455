"""Runs a loaded pipeline's components in order, each on a whole batch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.language import Language
from thinc.api import Model

from termloom_services.analysis.network import Unsupported
from termloom_services.analysis.network.dense import best_classes, pack
from termloom_services.analysis.network.embeddings import Embeddings
from termloom_services.analysis.network.encoder import WindowEncoder
from termloom_services.analysis.network.rules import (
    WRITABLE,
    AttributeRules,
    Columns,
    RuleLemmas,
    edited_lemmas,
)
from termloom_services.analysis.network.transitions import EntityFinder, Parser
from termloom_services.analysis.predictions import Predictions
from termloom_services.analysis.trees import Column
from termloom_services.annotation import Tokens
from termloom_services.arrays.strings import strings


@dataclass
class _Batch:
    """What the components have computed so far for a batch of sentences."""

    sentence_starts: np.ndarray
    vectors: list[np.ndarray]  # From each encoder.
    columns: Columns
    head: np.ndarray
    begins_entity: np.ndarray


_Step = Callable[[_Batch], None]


class ArrayPipeline:
    """Gives what `nlp.pipe` gives for one sentence a document. Raises Unsupported if it could not."""

    def __init__(self, nlp: Language, components: Iterable[str]) -> None:
        """Only the networks that the named components read are run."""
        self._nlp = nlp
        self._networks: list[Model] = []
        self._steps = [self._step_for(name, nlp.get_pipe(name)) for name in components if name != "tok2vec"]
        self._encoders = [WindowEncoder(network.get_ref("encode")) for network in self._networks]
        self._embeddings = Embeddings(self._nlp, self._networks)

    def __call__(self, tokens: Tokens) -> Predictions:
        rows, size = self._embeddings.rows_of(tokens), len(tokens.form)
        inputs = zip(self._encoders, self._embeddings.tables, strict=True)
        vectors = [encode(table, rows, tokens.sentence_starts) for encode, table in inputs]
        forms = Column(tokens.forms, tokens.form)
        columns = {name: Column(strings([""]), np.zeros(size, np.int32)) for name in (*WRITABLE, "ENT_TYPE")}
        columns |= {"ORTH": forms, "TEXT": forms, "LOWER": forms.lower()}
        batch = _Batch(tokens.sentence_starts, vectors, columns, np.zeros(size, int), np.zeros(size, bool))
        for step in self._steps:
            step(batch)
        lemma, pos, tag, dep, entity = (columns[name] for name in ("LEMMA", "POS", "TAG", "DEP", "ENT_TYPE"))
        return Predictions(lemma, pos, tag, batch.head, dep, entity, batch.begins_entity)

    def _step_for(self, name: str, pipe: Any) -> _Step:
        match self._nlp.get_pipe_meta(name).factory:
            case "tagger":
                return self._labeller(pipe, {"TAG": pipe.labels})
            case "morphologizer":
                features = [dict(f.partition("=")[::2] for f in label.split("|")) for label in pipe.labels]
                morphs = [pipe.cfg["labels_morph"][label] for label in pipe.labels]
                return self._labeller(pipe, {"POS": [f.get("POS", "") for f in features], "MORPH": morphs})
            case "trainable_lemmatizer" if pipe.top_k == 1:
                classify = self._classifier(pipe)
                return lambda b: b.columns.update(LEMMA=edited_lemmas(pipe, b.columns["ORTH"], classify(b)))
            case "lemmatizer":
                lemmatize = RuleLemmas(pipe)
                return lambda batch: lemmatize(batch.columns)
            case "attribute_ruler":
                rules = AttributeRules(pipe)
                return lambda batch: rules(batch.columns, batch.sentence_starts)
            case "parser":
                return self._decoder(pipe, Parser, "head", "DEP")
            case "ner":
                return self._decoder(pipe, EntityFinder, "begins_entity", "ENT_TYPE")
        raise Unsupported(f"it has the component {name}")

    def _labeller(self, pipe: Any, labels: dict[str, Any]) -> _Step:
        classify, tables = self._classifier(pipe), {name: strings(values) for name, values in labels.items()}

        def step(batch: _Batch) -> None:
            classes = classify(batch)
            batch.columns.update({name: Column(table, classes) for name, table in tables.items()})

        return step

    def _classifier(self, pipe: Any) -> Callable[[_Batch], np.ndarray]:
        source, output = self._source_of(pipe), pipe.model.get_ref("softmax")
        panels = pack(output.get_param("W").T, output.get_param("b"))
        return lambda batch: best_classes(batch.vectors[source], panels)

    def _decoder(self, pipe: Any, kind: type[Parser | EntityFinder], array: str, column: str) -> _Step:
        source, decode = self._source_of(pipe), kind(pipe)

        def step(batch: _Batch) -> None:
            values, batch.columns[column] = decode(batch.vectors[source], batch.sentence_starts)
            setattr(batch, array, values)

        return step

    def _source_of(self, pipe: Any) -> int:
        """The number of the network whose vectors the component reads: its own, or the shared one."""
        nodes = list(pipe.model.walk())
        if any(node.name == "tok2vec-listener" for node in nodes):
            shared: Any = self._nlp.get_pipe("tok2vec")
            nodes = list(shared.model.walk())
        network = next((node for node in nodes if node.has_ref("embed") and node.has_ref("encode")), None)
        if network is None:
            raise Unsupported(f"{pipe.name} does not read a tok2vec network")
        if network not in self._networks:
            self._networks.append(network)
        return self._networks.index(network)
