"""Writes the graphs of the models in `pretrained`."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors.numpy import save_file

from retone.models.checkpoint import open_checkpoint
from retone.models.convert import encoder_states
from retone.models.folder import Floats
from retone.models.onnx_builder import Builder

_FLOAT, _INT = TensorProto.FLOAT, TensorProto.INT64
_CONTRIB = "com.microsoft"
# In eight bits, these layers of GPT put the log-probability of a text's second token out by 3.
_FULL_PRECISION = ("attn.c_attn", "mlp.c_fc", "mlp.c_proj")


class _Plain(Builder):
    """With no adapters, and no measured input ranges: a norm's weights stand in for them."""

    ranges: dict[str, Floats]
    epsilon: float
    layers: int

    def linear(self, x: str, *names: str) -> str:
        matrix = np.concatenate([self.weight(f"{name}.weight") for name in names])
        bias = np.concatenate([self.weight(f"{name}.bias") for name in names])
        if names[0].endswith(_FULL_PRECISION):
            return self.op("Add", self.op("MatMul", x, matrix.T), bias)
        return self.op("Add", self.project(x, matrix, self.ranges.get(x)), bias)

    def norm(self, x: str, residual: str, name: str) -> str:
        return self.normalise(self.op("Add", x, residual), name)

    def normalise(self, x: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        normed = self.op("LayerNormalization", x, scale, shift, epsilon=self.epsilon)
        self.ranges[normed] = 4 * np.abs(scale) + np.abs(shift)
        return normed


def convert_pretrained(kind: str, base: Path, output: Path) -> None:
    shutil.copyfile(base / "tokenizer.json", output / "tokenizer.json")
    with open_checkpoint(base) as stored:

        def weight(name: str) -> Floats:
            array = stored(name)
            return array.T if ".c_" in name else array  # GPT stores its layers transposed

        if kind == "embeddings":
            pieces = weight("embeddings.word_embeddings.weight").astype(np.float16)
            save_file({"pieces": pieces}, output / "embeddings.safetensors")
            return
        with (output / "model.data").open("wb") as data:
            config = json.loads((base / "config.json").read_bytes())
            heads = config.get("n_head") or config["num_attention_heads"]
            graph = _Plain(weight, {}, heads, config.get("n_embd") or config["hidden_size"], data)
            graph.layers = config.get("n_layer") or config["num_hidden_layers"]
            graph.ranges, graph.epsilon = {}, config.get("layer_norm_eps", 1e-5)
            _GRAPHS[kind](graph)
            graph.save(output / "model.onnx")


def _bert(graph: _Plain) -> None:
    graph.output("states", encoder_states(graph, "bert", graph.layers))


def _masked_lm(graph: _Plain) -> None:
    x = encoder_states(graph, "roberta", graph.layers)
    x = graph.op("Gather", x, graph.input("masked", _INT, 1), axis=1)
    x = graph.op("Gelu", graph.linear(x, "lm_head.dense"), domain=_CONTRIB)
    x = graph.normalise(x, "lm_head.layer_norm")
    logits = graph.project(x, graph.weight("embeddings.word_embeddings.weight"), graph.ranges[x])
    logits = graph.op("Add", logits, graph.weight("lm_head.bias"))
    graph.output("log_probs", graph.op("LogSoftmax", logits))


def _gpt(graph: _Plain) -> None:
    """Reads a tree of tokens as one row; `mask` says which tokens each may see."""
    tokens = graph.weight("tokens_embed.weight")
    places = graph.input("positions", _INT, "tokens")
    mask = graph.input("mask", _FLOAT, "tokens", "tokens")
    x = graph.op(
        "Add",
        graph.embed(graph.input("ids", _INT, 1, "tokens"), tokens),
        graph.op("Gather", graph.weight("positions_embed.weight"), places),
    )
    for layer in (f"h.{index}" for index in range(graph.layers)):
        shape = np.array([0, 0, -1, graph.head_size])
        parts = graph.op("Reshape", graph.linear(x, f"{layer}.attn.c_attn"), shape)
        parts = graph.op("Transpose", parts, perm=[0, 2, 1, 3])
        queries, keys, values = graph.ops("Split", 3, parts, axis=1)
        heads = graph.attend(queries, keys, values, mask)
        x = graph.close_attention(heads, x, f"{layer}.attn.c_proj", f"{layer}.ln_1")
        hidden = graph.op("FastGelu", graph.linear(x, f"{layer}.mlp.c_fc"), domain=_CONTRIB)
        x = graph.norm(graph.linear(hidden, f"{layer}.mlp.c_proj"), x, f"{layer}.ln_2")
    graph.output("log_probs", graph.op("LogSoftmax", graph.project(x, tokens, graph.ranges[x])))


_GRAPHS: dict[str, Callable[[_Plain], None]] = {
    "bert": _bert,
    "masked-lm": _masked_lm,
    "gpt": _gpt,
}
