"""What a user would run without Termloom's tagger: spaCy's NER, or a BERT-base token classifier."""

import gc
import json
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import NumpyOps, set_current_ops

from bench.annotated import analyzer_for
from bench.tagging_tasks import Mention, TaggingTask
from termloom_services.analysis.choice import candidates
from termloom_services.analysis.tokens import space_follows
from termloom_services.annotation import Tokens
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Model
from termloom_services.vectors.encoder import bert_graph, model_file, read_weights
from termloom_shared.settings import downloads_folder
from termloom_worker.analyzer_models import local_model

BERT = "dslim/bert-base-NER"
_BERT_TOKENIZER = "google-bert/bert-base-cased"  # The same vocabulary, as a tokenizer.json.
_BERT_BATCH, _BERT_PIECES = 8, 128
_SENTENCES_A_STEP, _DROPOUT = 16, 0.2
_CHARACTERS_A_BATCH = 50_000

T = TypeVar("T")


def timed_tagging(tag: Callable[[list[str]], T], task: TaggingTask) -> tuple[T, float]:
    """The result and the CPU seconds for the new texts, once the tagger has read the known ones.

    Nothing in the tagger may have seen the new texts before.
    """
    tag([document["text"] for document in task.known])
    gc.collect()
    gc.freeze()  # Searching the benchmark's own objects is no part of tagging.
    started = time.process_time()
    found = tag(task.texts)
    seconds = time.process_time() - started
    gc.unfreeze()
    return found, seconds


class SpacyNer:
    """Learns from the matches of the sets' members, on Termloom's tokens.

    Unless `blank`, it starts from the pretrained recogniser's encoder. Sentences without a match are left
    out, as their unlisted names would be taught as wrong.
    """

    def __init__(self, model: Model, members: Mapping[str, Sequence[str]], blank: bool) -> None:
        tokens, self._language = model.get(TEXT).tokens, model.get(TEXT).language
        pretrained = _pretrained(self._language)
        spacy.util.fix_random_seed(1)
        self._nlp = spacy.blank(self._language, vocab=pretrained.vocab)
        self._ner = self._nlp.add_pipe(
            "ner", config={"model": pretrained.config["components"]["ner"]["model"]}
        )

        labels = [label for label, names in members.items() for _ in names]
        words = model.get(WORDS)
        found = (
            find(words, [name for names in members.values() for name in names]).whole_tokens(words).longest()
        )
        found = found.take(tokens.sentence_of(found.start) == tokens.sentence_of(found.end - 1))
        sentences, docs = tokens.sentence_of(found.start), list(self._docs(tokens))
        self._examples = []
        for sentence in np.unique(sentences):
            own, gold, first = (
                found.take(sentences == sentence),
                docs[sentence].copy(),
                tokens.sentence_starts[sentence],
            )
            spans = zip(own.start - first, own.end - first, own.phrase, strict=True)
            gold.ents = [Span(gold, start, end, labels[phrase]) for start, end, phrase in spans]
            self._examples.append(Example(docs[sentence], gold))
        self._optimizer = self._ner.create_optimizer()
        self._ner.initialize(lambda: self._examples, nlp=self._nlp)
        if not blank:
            encoder = pretrained.get_pipe("ner").model.get_ref("tok2vec")
            self._ner.model.get_ref("tok2vec").from_bytes(encoder.to_bytes())

    def train(self, epochs: int) -> None:
        for _ in range(epochs):
            random.shuffle(self._examples)
            for batch in spacy.util.minibatch(self._examples, _SENTENCES_A_STEP):
                self._nlp.update(batch, drop=_DROPOUT, sgd=self._optimizer)

    def tag(self, task: TaggingTask) -> tuple[set[Mention], float]:
        """The mentions are found on tokens like those it learnt from, but `nlp.pipe` is timed on raw text."""
        size = max(1, _CHARACTERS_A_BATCH * len(task.new) // sum(map(len, task.texts)))
        _, seconds = timed_tagging(
            lambda texts: [doc.ents for doc in self._nlp.pipe(texts, batch_size=size)], task
        )
        tokens = analyzer_for(self._language).tokenize(task.texts)
        docs = list(self._ner.pipe(self._docs(tokens), batch_size=256))
        places = zip(tokens.document_of(np.arange(len(docs))), tokens.sentence_starts, docs, strict=False)
        return {
            (document, span.label_, tokens.start[first + span.start], tokens.end[first + span.end - 1])
            for document, first, doc in places
            for span in doc.ents
        }, seconds

    def _docs(self, tokens: Tokens) -> Iterator[Doc]:
        words, spaces = tokens.forms.take(tokens.form).to_pylist(), space_follows(tokens).tolist()
        for start, end in pairwise(tokens.sentence_starts.tolist()):
            yield Doc(self._nlp.vocab, words[start:end], spaces[start:end])


def by_pretrained_ner(task: TaggingTask, members: Mapping[str, Sequence[str]]) -> set[Mention]:
    """spaCy's published recogniser as it is. A set gets the type that its members have most often."""
    nlp = _pretrained(task.language)
    nlp.select_pipes(enable="ner")
    known = [name for doc in nlp.pipe(one["text"] for one in task.known) for name in doc.ents]
    types = {
        label: Counter(name.label_ for name in known if name.text in names).most_common(1)
        for label, names in members.items()
    }
    return {
        (at, label, name.start_char, name.end_char)
        for at, doc in enumerate(nlp.pipe(task.texts))
        for name in doc.ents
        for label, commonest in types.items()
        if name.label_ in dict(commonest)
    }


def _pretrained(language: str) -> spacy.Language:
    set_current_ops(NumpyOps(use_blis=False))  # The matrix library that Termloom uses.
    return spacy.load(local_model(candidates(language, "spacy")[0], downloads_folder()))


def bert_words_a_second(texts: list[str], batches: int = 4) -> float:
    """On one thread of ONNX Runtime, in float32. The pieces are packed into full batches, without padding."""
    import onnxruntime
    from tokenizers import Tokenizer

    tensors, options = read_weights(model_file(BERT, "model.safetensors")), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    layout = json.loads(model_file(BERT, "config.json").read_text("utf-8"))
    session = onnxruntime.InferenceSession(bert_graph(layout, tensors), options)
    splitter = Tokenizer.from_file(str(model_file(_BERT_TOKENIZER, "tokenizer.json"))).compile()
    pieces = [piece for text in texts for piece in splitter.encode(text).ids]
    places = tensors["embeddings.position_embeddings.weight"][:_BERT_PIECES]

    seconds = []
    for ids in np.resize(pieces, (1 + batches, _BERT_BATCH, _BERT_PIECES)):
        started = time.process_time()
        [states] = session.run(None, {"embedded": tensors["embeddings.word_embeddings.weight"][ids] + places})
        (states @ tensors["classifier.weight"].T + tensors["classifier.bias"]).argmax(axis=-1)
        seconds.append(time.process_time() - started)
    words_a_piece = sum(len(text.split()) for text in texts) / len(pieces)
    return words_a_piece * _BERT_BATCH * _BERT_PIECES / min(seconds)
