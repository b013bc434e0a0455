"""Pretrained sentence encoders (the extra `encoder`), run by ONNX Runtime without torch.

The graph is assembled from the publisher's own safetensors file, so any BERT with mean pooling works.
"""

import json
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from termloom_services.languages.language import get_language
from termloom_services.vectors.store import unit_rows
from termloom_services.vectors.threads import run_steps
from termloom_shared.errors import InvalidInput, Unavailable
from termloom_shared.plain import Progress, no_progress

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_EXTRA = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
_MAX_PIECES = 128
_BATCH_PIECES = 512


class Encoder:
    """Turns short texts into vectors with a pretrained model from Hugging Face."""

    def __init__(self, model: str) -> None:
        layout, tokenizer, weights = fetch_encoder(model)
        import onnxruntime
        from tokenizers import Tokenizer

        tensors = read_weights(weights)
        splitter = Tokenizer.from_file(str(tokenizer))
        splitter.padding = splitter.truncation = None
        self._tokenizer = splitter.compile()
        self._words = tensors.pop("embeddings.word_embeddings.weight")
        self._places = tensors["embeddings.position_embeddings.weight"]
        self._places += tensors["embeddings.token_type_embeddings.weight"][0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Batches run side by side instead.
        self._session = onnxruntime.InferenceSession(bert_graph(layout, tensors), options)

    @staticmethod
    @lru_cache(maxsize=3)
    def named(model: str) -> "Encoder":
        return Encoder(model)

    @staticmethod
    def for_language(language: str) -> "Encoder":
        """The language's own encoder, if its file names one. All others, and "mul", share one space."""
        return Encoder.named(get_language(language).encoder or MULTILINGUAL)

    def encode(self, texts: list[str], *, progress: Progress = no_progress) -> np.ndarray:
        """A unit vector for each text, from its first 128 word pieces."""
        pieces = [self._tokenizer.encode(text).ids[:_MAX_PIECES] for text in texts]
        lengths = np.array([len(ids) for ids in pieces])
        batches: list[np.ndarray] = []
        for length in np.unique(lengths):  # Equal lengths need neither padding nor a mask.
            same = np.flatnonzero(lengths == length)
            batches += np.array_split(same, -(-len(same) * length // _BATCH_PIECES))
        vectors = np.zeros((len(texts), self._words.shape[1]), np.float32)

        def run(number: int) -> None:
            ids = np.array([pieces[text] for text in batches[number]])
            embedded = self._words[ids] + self._places[: ids.shape[1]]
            vectors[batches[number]] = self._session.run(None, {"embedded": embedded})[0].mean(axis=1)

        run_steps(run, len(batches), progress)
        return unit_rows(vectors)


def encoder_for_terms(language: str) -> str:
    """The one that a corpus's sets get by default."""
    known = get_language(language)
    return known.term_encoder or known.encoder or MULTILINGUAL


def require_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise Unavailable(
            "missing_extra", 'This needs the extra `encoder`. In the checkout: pip install ".[encoder]"'
        )


def fetch_encoder(model: str) -> tuple[dict[str, Any], Path, Path]:
    """Its layout, and the files of its tokenizer and weights. A model that cannot be run is refused."""
    require_extra()
    layout = json.loads(model_file(model, "config.json").read_text("utf-8"))
    kind = (
        layout.get("model_type"),
        layout.get("hidden_act"),
        layout.get("position_embedding_type", "absolute"),
    )
    if kind != ("bert", "gelu", "absolute"):
        raise InvalidInput(
            "unsupported_encoder",
            f"{model} is not a standard BERT (its type is {kind[0]}), and no other model can be run. "
            f"Choose one such as {MULTILINGUAL}.",
        )
    return layout, model_file(model, "tokenizer.json"), model_file(model, "model.safetensors")


def model_file(model: str, name: str) -> Path:
    """A copy that is here already goes first, so that new vectors stay comparable with stored ones."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(model, name))
    except OSError as error:
        raise Unavailable(
            "encoder_unavailable",
            f"The {name} of {model} could not be downloaded from Hugging Face. Check the model's name, and "
            "allow the workers to reach it or copy the model into their HF_HOME.",
        ) from error


def read_weights(file: Path) -> dict[str, np.ndarray]:
    """Under today's names, also from a model that has a head or was saved by an old library."""
    from safetensors.numpy import load_file

    return {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor.astype(
            np.float32, copy=False
        )
        for name, tensor in load_file(file).items()
    }


def bert_graph(layout: dict[str, Any], tensors: dict[str, np.ndarray]) -> bytes:
    """An ONNX model from the embedded pieces to the last layer's states."""
    from onnx import TensorProto, helper, numpy_helper

    nodes: list[Any] = []
    constants: list[Any] = []
    width, heads = layout["hidden_size"], layout["num_attention_heads"]

    def apply(operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"constant{len(constants)}"))
                value = constants[-1].name
            names.append(value)
        nodes.append(helper.make_node(operator, names, [f"value{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def dense(x: str, name: str) -> str:
        return apply("Add", apply("MatMul", x, tensors[f"{name}.weight"].T), tensors[f"{name}.bias"])

    def normalise(x: str, name: str) -> str:
        scale, bias = tensors[f"{name}.LayerNorm.weight"], tensors[f"{name}.LayerNorm.bias"]
        return apply("LayerNormalization", x, scale, bias, epsilon=layout["layer_norm_eps"])

    x = normalise("embedded", "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(layout["num_hidden_layers"])):
        attending = (dense(x, f"{layer}.attention.self.{role}") for role in ("query", "key", "value"))
        attended = apply("Attention", *attending, q_num_heads=heads, kv_num_heads=heads)
        output = f"{layer}.attention.output"
        x = normalise(apply("Add", x, dense(attended, f"{output}.dense")), output)
        inner = apply("Gelu", dense(x, f"{layer}.intermediate.dense"))
        x = normalise(apply("Add", x, dense(inner, f"{layer}.output.dense")), f"{layer}.output")

    source, result = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["texts", "pieces", width])
        for name in ("embedded", x)
    )
    graph = helper.make_graph(nodes, "bert", [source], [result], constants)
    return helper.make_model_gen_version(
        graph, opset_imports=[helper.make_opsetid("", 23)]
    ).SerializeToString()
