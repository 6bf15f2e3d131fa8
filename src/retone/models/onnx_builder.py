"""Writes transformer layers as int8 ONNX, straight from a checkpoint's arrays."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from retone.models.folder import Floats, quantise

_CONTRIB = "com.microsoft"
_ALIGNMENT = 1 << 16  # lets the runtime map the weights, not read them


def without_overflow(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Eight-bit weights in which no two neighbours add up to more than 128.

    An x86 processor without VNNI sums two neighbouring products in 16 bits. The runtime's own
    guard against overflow there is a fifth slower, and takes seconds at every start.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, matrix.shape[1], 2), axis=1)
    return quantise(matrix, at_least=np.abs(pairs).max(axis=1))


class Builder:
    """Values are tensor names. Hidden states have the shape (1, tokens, size).

    Many texts lie end to end in that one row, and share each reading of the weights. Attention
    takes them one at a time, unpadded, so that each gets the very bits that it would get alone.
    """

    def __init__(
        self,
        weight: Callable[[str], Floats],
        trained: Mapping[str, Floats],
        heads: int,
        size: int,
        data: BinaryIO,
    ) -> None:
        self.weight, self._trained, self._data = weight, trained, data
        self.heads, self.head_size = heads, size // heads
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._names = (f"v{number}" for number in count())

    def texts(self) -> tuple[str, str]:
        """The inputs that hold each token's id, and its position in its text."""
        self._lengths = self.input("lengths", TensorProto.INT64, "texts")
        ids = self.input("ids", TensorProto.INT64, 1, "tokens")
        return ids, self.input("positions", TensorProto.INT64, "tokens")

    def input(self, name: str, kind: int, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def list_input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        """An input with one array for each text."""
        self._inputs.append(helper.make_tensor_sequence_value_info(name, kind, None))
        return name

    def output(self, name: str, value: str, kind: int = TensorProto.FLOAT) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, kind, None))

    def constant(self, array: NDArray[Any] | np.generic) -> str:
        name = f"c{len(self._constants)}"
        if array.nbytes < _ALIGNMENT:
            tensor = numpy_helper.from_array(np.asarray(array), name)
        else:
            offset = self._data.seek(-self._data.tell() % _ALIGNMENT, 1)
            self._data.write(array.tobytes())
            tensor = TensorProto(
                name=name,
                dims=array.shape,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                data_location=TensorProto.EXTERNAL,
            )
            location = Path(self._data.name).name
            for key, value in {"location": location, "offset": offset}.items():
                tensor.external_data.add(key=key, value=str(value))
            tensor.external_data.add(key="length", value=str(array.nbytes))
        self._constants.append(tensor)
        return name

    def ops(self, kind: str, results: int, *inputs: Any, **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [next(self._names) for _ in range(results)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def apart(self, value: str, axis: int = 2) -> str:
        """The list of each text's share of a value, whose tokens lie along `axis`."""
        return self.op("SplitToSequence", value, self._lengths, axis=axis)

    def each(self, work: Callable[..., str], *lists: str) -> str:
        """The list of what `work` makes of each text's items."""
        outer, self._nodes = self._nodes, []
        items = [next(self._names) for _ in lists]
        result = helper.make_tensor_value_info(work(*items), TensorProto.FLOAT, None)
        untyped = [helper.make_empty_tensor_value_info(item) for item in items]
        body, self._nodes = helper.make_graph(self._nodes, result.name, untyped, [result]), outer
        return self.op("SequenceMap", *lists, body=body)

    def embed(self, ids: str, table: Floats) -> str:
        values, scales = quantise(table)
        rows = self.op("Cast", self.op("Gather", values, ids), to=TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", scales[:, None], ids))

    def project(self, x: str, matrix: Floats, input_range: Floats | None = None) -> str:
        """`x @ matrix.T` in eight bits.

        Each token gets its own scale. The runtime's usual dynamic quantisation shares one across
        the batch, which would make a score depend on the texts beside it.
        """
        if input_range is not None:
            # Moves half of the inputs' outliers into the weights (SmoothQuant, Xiao et al. 2023).
            balance = np.sqrt((input_range + 1e-2) / (np.abs(matrix).max(axis=0) + 1e-3))
            x, matrix = self.op("Mul", x, 1 / balance), matrix * balance
        values, scales = without_overflow(matrix)
        peak = self.op("Max", self.op("ReduceMax", self.op("Abs", x), axes=[-1]), np.float32(1e-9))
        step, zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        quantised = self.op("QuantizeLinear", self.op("Div", x, peak), step, zero)
        product = self.op(
            "MatMulIntegerToFloat", quantised, values.T, step, scales, zero, domain=_CONTRIB
        )
        return self.op("Mul", product, peak)

    def linear(self, x: str, *names: str) -> str:
        """The named layers side by side, each with its adapter merged in."""
        matrix = np.concatenate([self._merged(name) for name in names])
        bias = np.concatenate([self.weight(f"{name}.bias") for name in names])
        return self.op(
            "Add", self.project(x, matrix, self._trained[f"{names[0]}.input_range"]), bias
        )

    def _merged(self, name: str) -> Floats:
        # In single precision, the rounding would depend on how many threads shared the product.
        up, down = (self._trained[f"{name}.lora_{half}"].astype(np.float64) for half in "BA")
        return self.weight(f"{name}.weight") + (up @ down).astype(np.float32)

    def norm(self, x: str, residual: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op(
            "LayerNormalization", self.op("Add", x, residual), scale, shift, epsilon=1e-5
        )

    def feed_forward(self, x: str, up: str, down: str, norm: str) -> str:
        hidden = self.op("Gelu", self.linear(x, up), domain=_CONTRIB)
        return self.norm(self.linear(hidden, down), x, norm)

    def by_head(self, x: str, *names: str) -> list[str]:
        """Each named projection of `x`, as (1, heads, tokens, head size)."""
        shape = np.array([0, 0, -1, self.head_size])
        heads = self.op(
            "Transpose", self.op("Reshape", self.linear(x, *names), shape), perm=[0, 2, 1, 3]
        )
        return self.ops("Split", len(names), heads, axis=1)

    def affinity(self, queries: str, keys: str) -> str:
        scale = self.head_size**-0.5
        return self.op("FusedMatMul", queries, keys, transB=1, alpha=scale, domain=_CONTRIB)

    def attend(self, queries: str, keys: str, values: str, bias: str | None = None) -> str:
        scores = self.affinity(queries, keys)
        scores = self.op("Add", scores, bias) if bias else scores
        return self.op("MatMul", self.op("Softmax", scores), values)

    def attend_each(self, attend: Callable[..., str], heads: Sequence[str], *lists: str) -> str:
        """`attend` takes one text's share of each of `heads`, then its item of each list."""
        attended = self.each(attend, *map(self.apart, heads), *lists)
        return self.op("ConcatFromSequence", attended, axis=2)

    def close_attention(self, heads: str, x: str, output: str, norm: str) -> str:
        joined = self.op("Transpose", heads, perm=[0, 2, 1, 3])
        return self.norm(
            self.linear(self.op("Reshape", joined, np.array([0, 0, -1])), output), x, norm
        )

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes, path.stem, self._inputs, self._outputs, self._constants
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        path.write_bytes(model.SerializeToString())
