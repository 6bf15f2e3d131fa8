"""Runs the BiLSTM with self-attention. Texts that start or end alike share that work."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnx.numpy_helper import from_array
from onnx.parser import parse_model

from retone.errors import InputError, ModelError
from retone.lexical.lexicon import Lexicon, nearest_label
from retone.lexical.vectors import HubVectors, TableVectors, Vectors
from retone.models.batching import of_one_length
from retone.models.folder import Floats, Manifest, read_weights
from retone.models.onnx_builder import without_overflow
from retone.models.runtime import open_session

_CHUNK = 450
Ids = NDArray[np.intp]

# One step for a set of distinct states. A hidden state lies within ±1, so its eight bits need no
# scale that depends on the batch.
_STEP = """
<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]>
step (float[n, u] hidden, float[n, u] cell, float[w, g] inputs, int64[m] earlier, int64[m] word)
    => (float[m, u] next_hidden, float[m, u] next_cell, float[m, o] outputs)
<float step = {0.007874016}, uint8 zero = {128}>
{
    small = QuantizeLinear(hidden, step, zero)
    carried = com.microsoft.MatMulIntegerToFloat(small, recurrent, step, scales, zero)
    from_state = Gather(carried, earlier)
    from_word = Gather(inputs, word)
    gates = Add(from_state, from_word)
    i, f, g, o = Split<axis = 1>(gates)
    admit = Sigmoid(i)
    keep = Sigmoid(f)
    new = Tanh(g)
    show = Sigmoid(o)
    old = Gather(cell, earlier)
    kept = Mul(keep, old)
    added = Mul(admit, new)
    next_cell = Add(kept, added)
    squashed = Tanh(next_cell)
    next_hidden = Mul(show, squashed)
    outputs = MatMul(next_hidden, readout)
}
"""


class _Direction:
    def __init__(self, weights: dict[str, Floats], suffix: str, readout: Floats) -> None:
        self._into, recurrent, *biases = (
            weights[f"lstm.{name}_l0{suffix}"]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        self._bias, (self._units, self._outputs) = sum(biases), readout.shape
        values, scales = without_overflow(recurrent)
        model = parse_model(_STEP)
        constants = {"recurrent": values.T, "scales": scales, "readout": readout}
        model.graph.initializer.extend(from_array(np.asarray(a), n) for n, a in constants.items())
        self._session = open_session(model.SerializeToString(), "cpu")

    def read(self, ids: Ids, vectors: Floats) -> Floats:
        """What each position adds to the attention and to the labels: (texts, words, outputs)."""
        inputs = vectors @ self._into.T + self._bias
        outputs = np.empty((*ids.shape, self._outputs), np.float32)
        order = np.lexsort(ids.T[::-1])
        for start in range(0, len(ids), _CHUNK):
            rows = order[start : start + _CHUNK]
            states = np.zeros(len(rows), np.int64)
            hidden = cell = np.zeros((1, self._units), np.float32)
            for position, words in enumerate(ids[rows].T):
                distinct, states = np.unique(states * len(inputs) + words, return_inverse=True)
                earlier, word = np.divmod(distinct, len(inputs))
                feed = {"hidden": hidden, "cell": cell, "earlier": earlier, "word": word}
                hidden, cell, found = self._session.run(None, feed | {"inputs": inputs})
                outputs[rows, position] = found[states]
        return outputs


class EmotionClassifier:
    """Opens a folder that `retone train classifier` wrote."""

    def __init__(self, folder: Path) -> None:
        manifest = Manifest.read(folder, "classifier")
        weights = read_weights(folder, manifest)
        try:
            lists = json.loads((folder / "words.json").read_bytes())
            self.vocabulary: list[str] = lists["vocabulary"]
            self.lexicon: Lexicon = lists["lexicon"]
            rows = lists["rows"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise ModelError(f"{folder / 'words.json'} is damaged: {error}") from None
        self.labels = manifest.outputs
        self.vectors: Vectors = (
            TableVectors(rows, weights["vectors"])
            if rows
            else HubVectors(weights["centre"], weights["projection"])
        )
        # Attention and output are both linear in the states, so the states need not be kept.
        readout = np.concatenate([weights["attention.weight"], weights["output.weight"]]).T
        forward, backward = np.split(readout, 2)
        self._forward = _Direction(weights, "", forward)
        self._backward = _Direction(weights, "_reverse", backward)
        self._attention_bias, self._output_bias = weights["attention.bias"], weights["output.bias"]

    def column(self, target: str) -> int:
        if (label := nearest_label(target, self.labels)) is None:
            raise InputError(f"the classifier knows only {', '.join(self.labels)}, not {target}")
        return self.labels.index(label)

    def attention(self, words: Sequence[str]) -> Floats:
        return np.asarray(self._run([words])[0][0])

    def probabilities(self, texts: Sequence[Sequence[str]]) -> Floats:
        """For each row of words, the chance of each label."""
        chances = np.empty((len(texts), len(self.labels)), np.float32)
        for group in of_one_length(texts):
            chances[group] = self._run([texts[index] for index in group])[1]
        return chances

    def _run(self, texts: Sequence[Sequence[str]]) -> tuple[Floats, Floats]:
        numbers: dict[str, int] = {}
        ids = np.array([[numbers.setdefault(w, len(numbers)) for w in text] for text in texts], int)
        vectors = self.vectors.of(list(numbers))
        outputs = self._forward.read(ids, vectors)
        outputs += self._backward.read(ids[:, ::-1], vectors)[:, ::-1]
        shares = _softmax(np.tanh(outputs[..., 0] + self._attention_bias))
        logits = np.einsum("tw,twl->tl", shares, outputs[..., 1:]) + self._output_bias
        return shares, _softmax(logits)


def _softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True, initial=-np.inf))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
