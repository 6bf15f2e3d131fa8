"""T5's graphs, with the inputs and outputs of BART's, so that one search serves both."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto

from retone.models.folder import Floats
from retone.models.onnx_builder import Builder
from retone.models.onnx_memory import Recall, output_to_remember

_INT = TensorProto.INT64


class T5Builder(Builder):
    """T5 has no biases, normalises before each part, and does not scale its attention."""

    def linear(self, x: str, *names: str) -> str:
        matrix = np.concatenate([self._merged(name) for name in names])
        return self.project(x, matrix, self._trained[f"{names[0]}.input_range"])

    def affinity(self, queries: str, keys: str) -> str:
        return self.op("MatMul", queries, self.op("Transpose", keys, perm=[0, 1, 3, 2]))


class T5:
    def __init__(self, graph: Builder, config: Mapping[str, Any]) -> None:
        self._graph, self._config = graph, config
        graph.head_size = config["d_kv"]
        self._decoder_layers = config.get("num_decoder_layers") or config["num_layers"]
        ids, self._positions = graph.texts()
        self._embedded = graph.embed(ids, graph.weight("shared.weight"))

    def encoder(self) -> None:
        graph, x = self._graph, self._embedded
        biases = graph.each(self._encoder_bias, graph.apart(self._positions, axis=0))
        for index in range(self._config["num_layers"]):
            part = f"encoder.block.{index}.layer"
            new = self._heads(x, f"{part}.0", "SelfAttention", "qkv")
            heads = graph.attend_each(graph.attend, new, biases)
            x = self._close(heads, x, f"{part}.0.SelfAttention")
            x = self._feed_forward(x, f"{part}.1")
        x = self._norm(x, "encoder.final_layer_norm")
        remembered = []
        for index in range(self._decoder_layers):
            attention = f"decoder.block.{index}.layer.1.EncDecAttention"
            remembered += graph.by_head(x, f"{attention}.k", f"{attention}.v")
        output_to_remember(graph, remembered)

    def decoder(self) -> tuple[str, list[str]]:
        """Gives the logits, and the keys and values to remember."""
        graph, x = self._graph, self._embedded
        positions = graph.apart(self._positions, axis=0)
        biases = graph.each(self._decoder_bias, positions, graph.list_input("mask"))
        recall = Recall(graph, self._decoder_layers)
        remembered = []
        for index in range(self._decoder_layers):
            part = f"decoder.block.{index}.layer"
            new = self._heads(x, f"{part}.0", "SelfAttention", "qkv")
            remembered += new[1:]
            x = self._close(recall.of_past(index, new, biases), x, f"{part}.0.SelfAttention")
            heads = recall.of_prompt(index, self._heads(x, f"{part}.1", "EncDecAttention", "q"))
            x = self._feed_forward(self._close(heads, x, f"{part}.1.EncDecAttention"), f"{part}.2")
        # The original T5 shares its embedding with its output, which it scales. Later ones do not.
        if self._config.get("scale_decoder_outputs", self._config.get("tie_word_embeddings", True)):
            vocabulary = graph.weight("shared.weight") * self._config["d_model"] ** -0.5
        else:
            vocabulary = graph.weight("lm_head.weight")
        spread = np.abs(graph.weight("decoder.final_layer_norm.weight")) * 4
        x = self._norm(x, "decoder.final_layer_norm")
        return graph.project(x, vocabulary, spread), remembered

    def _norm(self, x: str, name: str) -> str:
        graph, epsilon = self._graph, np.float32(self._config["layer_norm_epsilon"])
        square = graph.op("ReduceMean", graph.op("Mul", x, x), axes=[-1])
        unit = graph.op("Div", x, graph.op("Sqrt", graph.op("Add", square, epsilon)))
        return graph.op("Mul", unit, graph.weight(f"{name}.weight"))

    def _heads(self, x: str, part: str, attention: str, kinds: str) -> list[str]:
        names = (f"{part}.{attention}.{kind}" for kind in kinds)
        return self._graph.by_head(self._norm(x, f"{part}.layer_norm"), *names)

    def _close(self, heads: str, x: str, attention: str) -> str:
        graph = self._graph
        by_token = graph.op("Transpose", heads, perm=[0, 2, 1, 3])
        joined = graph.op("Reshape", by_token, np.array([0, 0, -1]))
        return graph.op("Add", x, graph.linear(joined, f"{attention}.o"))

    def _feed_forward(self, x: str, part: str) -> str:
        graph, dense = self._graph, f"{part}.DenseReluDense"
        normed = self._norm(x, f"{part}.layer_norm")
        if self._config.get("feed_forward_proj") == "gated-gelu":  # T5 1.1 and FLAN-T5
            both = graph.linear(normed, f"{dense}.wi_0", f"{dense}.wi_1")
            gate, value = graph.ops("Split", 2, both, axis=-1)
            hidden = graph.op("Mul", graph.op("FastGelu", gate, domain="com.microsoft"), value)
        else:
            hidden = graph.op("Relu", graph.linear(normed, f"{dense}.wi"))
        return graph.op("Add", x, graph.linear(hidden, f"{dense}.wo"))

    def _encoder_bias(self, positions: str) -> str:
        return self._position_bias("encoder", positions, positions)

    def _decoder_bias(self, positions: str, mask: str) -> str:
        graph = self._graph
        # What a token may see lies in order, so counting along its mask gives each key's position.
        seen = graph.op("Cast", graph.op("Equal", mask, np.float32(0)), to=_INT)
        key_places = graph.op("CumSum", seen, np.int64(1), exclusive=1)
        return graph.op("Add", self._position_bias("decoder", positions, key_places), mask)

    def _position_bias(self, side: str, query_places: str, key_places: str) -> str:
        """Of one text, as (heads, queries, keys)."""
        graph, reach = self._graph, self._config.get("relative_attention_max_distance", 128)
        name = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        table = _by_offset(graph.weight(name), reach, both_ways=side == "encoder")
        offsets = graph.op("Sub", key_places, graph.op("Unsqueeze", query_places, np.array([1])))
        within = graph.op("Clip", offsets, np.int64(-reach), np.int64(reach))
        return graph.op("Gather", table.T, graph.op("Add", within, np.int64(reach)), axis=1)


def _by_offset(buckets: Floats, reach: int, *, both_ways: bool) -> Floats:
    """The row of each offset from -reach to reach. Far ones share buckets, on a log scale."""
    offsets = np.arange(-reach, reach + 1)
    count = len(buckets) // 2 if both_ways else len(buckets)
    distance = np.abs(offsets) if both_ways else np.maximum(-offsets, 0)
    exact = count // 2
    far = np.log2(np.maximum(distance, exact) / exact) / np.log2(reach / exact) * (count - exact)
    bucket = np.where(distance < exact, distance, np.minimum(exact + far.astype(int), count - 1))
    return np.asarray(buckets[bucket + count * (both_ways & (offsets > 0))])
