"""A decoder's two kinds of attention, over the slots of `memory.Memory`."""

from collections.abc import Sequence
from functools import partial

from onnx import TensorProto

from retone.models.onnx_builder import Builder


class Recall:
    """Each text names the slots of its `prompt` and of its `past` tokens."""

    def __init__(self, graph: Builder, layers: int) -> None:
        self._graph = graph
        self._prompt, self._past, self._past_and_new = (
            graph.list_input(name, TensorProto.INT64) for name in ("prompt", "past", "past_and_new")
        )
        shape = (1, graph.heads, "slots", graph.head_size)
        self._memory = [
            graph.input(f"memory_{index}", TensorProto.FLOAT, *shape) for index in range(2 * layers)
        ]

    def of_prompt(self, layer: int, queries: Sequence[str]) -> str:
        def attend(queries: str, slots: str) -> str:
            return self._graph.attend(queries, *self._gather(layer, slots))

        return self._graph.attend_each(attend, queries, self._prompt)

    def of_past(self, layer: int, new: Sequence[str], biases: str) -> str:
        """`new` is the queries, keys and values; a text's bias hides what a token may not see."""
        lists = self._past, self._past_and_new, biases
        return self._graph.attend_each(partial(self._attend_with_past, layer), new, *lists)

    def _attend_with_past(
        self, layer: int, queries: str, keys: str, values: str, slots: str, sizes: str, bias: str
    ) -> str:
        """Past and new are scored apart, which saves joining their keys and values."""
        graph = self._graph
        past_keys, past_values = self._gather(layer, slots)
        scores = [graph.affinity(queries, past_keys), graph.affinity(queries, keys)]
        shares = graph.op("Softmax", graph.op("Add", graph.op("Concat", *scores, axis=-1), bias))
        on_past, on_new = graph.ops("Split", 2, shares, sizes, axis=-1)
        return graph.op(
            "Add", graph.op("MatMul", on_past, past_values), graph.op("MatMul", on_new, values)
        )

    def _gather(self, layer: int, slots: str) -> list[str]:
        halves = self._memory[2 * layer : 2 * layer + 2]
        return [self._graph.op("Gather", half, slots, axis=2) for half in halves]


def output_to_remember(graph: Builder, keys_and_values: Sequence[str]) -> None:
    """Layer by layer, in the shape that `Memory.store` takes."""
    graph.output("to_remember", graph.op("Concat", *keys_and_values, axis=0))
