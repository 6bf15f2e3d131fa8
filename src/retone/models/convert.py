"""Merges trained weights into a base checkpoint and writes the ONNX graphs that retone runs."""

import json
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors.numpy import save_file

from retone.errors import ModelError
from retone.models.checkpoint import open_checkpoint
from retone.models.convert_t5 import T5, T5Builder
from retone.models.folder import Floats
from retone.models.onnx_builder import Builder
from retone.models.onnx_memory import Recall, output_to_remember

Config = dict[str, Any]

NEXT_TOKENS = 6
_INT = TensorProto.INT64
# RoBERTa and BART keep their first two position embeddings for padding.
_FIRST_POSITION = 2
_HEAD_COUNTS = ("num_attention_heads", "decoder_attention_heads", "num_heads")


def convert(base: Path, trained: Mapping[str, Floats], output: Path) -> None:
    config = json.loads((base / "config.json").read_bytes())
    if config["model_type"] not in _GRAPHS:
        raise ModelError(f"retone runs {', '.join(_GRAPHS)} models, not {config['model_type']}")
    shutil.copyfile(base / "tokenizer.json", output / "tokenizer.json")
    if head := {name: array for name, array in trained.items() if "head." in name}:
        save_file(head, output / "heads.safetensors")
    heads = next(config[key] for key in _HEAD_COUNTS if key in config)
    size = config.get("hidden_size") or config["d_model"]
    with open_checkpoint(base) as stored:

        def weight(name: str) -> Floats:
            """Full fine-tuning replaces the base's own weights."""
            return trained[name] if name in trained else stored(name)

        builder = T5Builder if config["model_type"] == "t5" else Builder
        for name, build in _GRAPHS[config["model_type"]].items():
            with (output / f"{name}.data").open("wb") as data:
                graph = builder(weight, trained, heads, size, data)
                build(graph, config)
                graph.save(output / f"{name}.onnx")


def _embedded(graph: Builder, tokens: Floats, positions: Floats, norm: str) -> str:
    ids, places = graph.texts()
    return graph.norm(graph.embed(ids, tokens), graph.op("Gather", positions, places), norm)


def _encoder(graph: Builder, config: Config) -> None:
    graph.output("states", encoder_states(graph, config["model_type"], config["num_hidden_layers"]))


def encoder_states(graph: Builder, model_type: str, layers: int) -> str:
    """Of RoBERTa or BERT."""
    tokens, positions, types = (
        graph.weight(f"embeddings.{kind}_embeddings.weight")
        for kind in ("word", "position", "token_type")
    )
    first = 0 if model_type == "bert" else _FIRST_POSITION
    x = _embedded(graph, tokens, positions[first:] + types[0], "embeddings.LayerNorm")
    for index in range(layers):
        layer = f"encoder.layer.{index}"
        parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
        heads = graph.attend_each(graph.attend, graph.by_head(x, *parts))
        closing = f"{layer}.attention.output"
        x = graph.close_attention(heads, x, f"{closing}.dense", f"{closing}.LayerNorm")
        x = graph.feed_forward(
            x, f"{layer}.intermediate.dense", f"{layer}.output.dense", f"{layer}.output.LayerNorm"
        )
    return x


def _bart_start(graph: Builder, side: str) -> str:
    positions = graph.weight(f"{side}.embed_positions.weight")[_FIRST_POSITION:]
    return _embedded(graph, graph.weight("shared.weight"), positions, f"{side}.layernorm_embedding")


def _bart_heads(graph: Builder, x: str, attention: str, parts: str) -> list[str]:
    return graph.by_head(x, *(f"{attention}.{part}_proj" for part in parts))


def _bart_close(graph: Builder, heads: str, x: str, attention: str) -> str:
    return graph.close_attention(heads, x, f"{attention}.out_proj", f"{attention}_layer_norm")


def _bart_feed_forward(graph: Builder, x: str, layer: str) -> str:
    return graph.feed_forward(x, f"{layer}.fc1", f"{layer}.fc2", f"{layer}.final_layer_norm")


def _bart_encoder(graph: Builder, config: Config) -> None:
    """Gives the keys and values of the prompt for each decoder layer, once for all candidates."""
    x = _bart_start(graph, "encoder")
    for index in range(config["encoder_layers"]):
        layer = f"encoder.layers.{index}"
        heads = graph.attend_each(graph.attend, _bart_heads(graph, x, f"{layer}.self_attn", "qkv"))
        x = _bart_feed_forward(graph, _bart_close(graph, heads, x, f"{layer}.self_attn"), layer)
    attentions = (f"decoder.layers.{i}.encoder_attn" for i in range(config["decoder_layers"]))
    output_to_remember(graph, [h for name in attentions for h in _bart_heads(graph, x, name, "kv")])


def _bart_decoder(graph: Builder, config: Config) -> None:
    """A text is the tokens of one prompt's candidates; its `mask` says which each may see."""
    x = _bart_start(graph, "decoder")
    recall, masks = Recall(graph, config["decoder_layers"]), graph.list_input("mask")
    remembered = []
    for index in range(config["decoder_layers"]):
        layer = f"decoder.layers.{index}"
        new = _bart_heads(graph, x, f"{layer}.self_attn", "qkv")
        remembered += new[1:]
        heads = recall.of_past(index, new, masks)
        x = _bart_close(graph, heads, x, f"{layer}.self_attn")
        heads = recall.of_prompt(index, _bart_heads(graph, x, f"{layer}.encoder_attn", "q"))
        x = _bart_feed_forward(graph, _bart_close(graph, heads, x, f"{layer}.encoder_attn"), layer)
    spread = np.abs(graph.weight(f"{layer}.final_layer_norm.weight")) * 4
    _end_decoder(graph, graph.project(x, graph.weight("shared.weight"), spread), remembered)


def _end_decoder(graph: Builder, logits: str, remembered: list[str]) -> None:
    best, tokens = graph.ops("TopK", 2, graph.op("LogSoftmax", logits), np.array([NEXT_TOKENS]))
    graph.output("log_probs", best)
    graph.output("next_tokens", tokens, _INT)
    output_to_remember(graph, remembered)


_GRAPHS: dict[str, dict[str, Callable[[Builder, Config], None]]] = {
    "roberta": {"encoder": _encoder},
    "bert": {"encoder": _encoder},
    "bart": {"encoder": _bart_encoder, "decoder": _bart_decoder},
    "t5": {
        "encoder": lambda graph, config: T5(graph, config).encoder(),
        "decoder": lambda graph, config: _end_decoder(graph, *T5(graph, config).decoder()),
    },
}
