"""The analyzer for spaCy's trained pipelines."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.tokens import Doc
from thinc.api import NumpyOps, set_current_ops

from termloom_services.analysis.predictions import Prediction, Predictions
from termloom_services.analysis.spacy_tokenizer import SpacyTokenizer
from termloom_services.analysis.tokens import space_follows
from termloom_services.analysis.treebanks import from_chinese_treebank, from_clearnlp, from_tiger
from termloom_services.annotation import Layers, Tokens

# Each treebank with a shape of its own is known by a label that no other has.
_RESHAPERS = {"pobj": from_clearnlp, "nk": from_tiger, "nmod:assmod": from_chinese_treebank}


class SpacyAnalyzer:
    def __init__(self, language: str, model: Path) -> None:
        self.language = language
        set_current_ops(NumpyOps(use_blis=False))
        self._nlp = spacy.load(model, exclude=["senter"])
        self._tokenizer = SpacyTokenizer(self._nlp)
        labels = self._nlp.pipe_labels.get("parser", ())
        self._reshape = next((reshape for label, reshape in _RESHAPERS.items() if label in labels), None)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        return self._tokenizer(texts)

    def annotate(self, tokens: Tokens) -> Layers:
        return self._predict(tokens).as_layers(tokens, self._nlp.has_pipe("ner"), self._reshape)

    def _predict(self, tokens: Tokens) -> Predictions:
        words, spaces = tokens.forms.take(tokens.form).to_pylist(), space_follows(tokens).tolist()
        docs = (
            Doc(self._nlp.vocab, words[a:b], spaces[a:b], sent_starts=[True] + [False] * (b - a - 1))
            for a, b in pairwise(tokens.sentence_starts.tolist())
        )
        return Predictions.of(
            [
                Prediction(t.lemma_, t.pos_, t.tag_, t.head.i - t.i, t.dep_, t.ent_type_, t.ent_iob_ == "B")
                for doc in self._nlp.pipe(docs, batch_size=64)
                for t in doc
            ]
        )
