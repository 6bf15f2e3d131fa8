"""The eight-bit products, against floating point."""

import numpy as np
import pytest
from onnx import TensorProto

from retone.models.onnx_builder import Builder
from retone.models.runtime import open_session


@pytest.mark.parametrize("tokens", [1, 7])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_inputs_and_weights_do_not_overflow(tmp_path, tokens, sign):
    rng = np.random.default_rng(0)
    matrix = sign * rng.uniform(0.9, 1, (48, 64)).astype("f")
    matrix[::2] *= rng.choice([1, 1, 1, -1], (24, 64))
    with (tmp_path / "product.data").open("wb") as data:
        graph = Builder(None, {}, 1, 64, data)
        x = graph.input("x", TensorProto.FLOAT, 1, "tokens", 64)
        graph.output("y", graph.project(x, matrix))
        graph.save(tmp_path / "product.onnx")
    inputs = np.ones((1, tokens, 64), "f")
    (found,) = open_session(tmp_path / "product.onnx", "cpu").run(None, {"x": inputs})
    assert found == pytest.approx(inputs @ matrix.T, abs=0.3)
