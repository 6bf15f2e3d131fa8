"""Runs an encoder that scores whole texts and single words: the detector and the critic."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from retone.models.folder import Floats, Manifest
from retone.models.network import Network, Text
from retone.models.runtime import open_tokenizer
from retone.models.store import converted
from retone.text.protected import Span

MAX_TOKENS = 512


@dataclass(frozen=True)
class Scores:
    text: dict[str, float]
    tokens: dict[str, Floats]
    token_spans: list[Span]

    def of_span(self, output: str, span: Span) -> float:
        """The mean score of the tokens that overlap the span."""
        inside = [a < span[1] and b > span[0] for a, b in self.token_spans]
        return float(self.tokens[output][inside].mean()) if any(inside) else 0.0


class Classifier:
    def __init__(self, folder: Path, kind: str, device: str = "cpu") -> None:
        self.manifest = Manifest.read(folder, kind)
        cached = converted(folder, self.manifest)
        self.tokenizer = open_tokenizer(cached)
        self._network = Network(cached / "encoder.onnx", device)
        self._heads = load_file(cached / "heads.safetensors")

    def score(self, texts: Sequence[str]) -> list[Scores]:
        """A text too long for the model scores 0 on everything, which no check accepts."""
        scores = dict.fromkeys(texts, Scores(dict.fromkeys(self.manifest.outputs, 0.0), {}, []))
        encodings = {text: self.tokenizer.encode(text) for text in scores}
        fitting = {text: tokens for text, tokens in encodings.items() if len(tokens) <= MAX_TOKENS}
        outputs = self._network.run([Text(tokens.ids) for tokens in fitting.values()])
        for (text, tokens), (states,) in zip(fitting.items(), outputs, strict=True):
            scores[text] = self._scores(states[0], tokens.offsets)
        return [scores[text] for text in texts]

    def _scores(self, states: Floats, offsets: list[Span]) -> Scores:
        whole, words = self._head("head", states.mean(axis=0)), self._head("word_head", states)
        return Scores(
            dict(zip(self.manifest.outputs, whole.tolist(), strict=True)),
            dict(zip(self.manifest.word_outputs, words.T, strict=False)),
            offsets,
        )

    def _head(self, name: str, states: Floats) -> Floats:
        # Not `@`, which would wake a second thread pool to compete with the runtime's.
        logits = np.einsum("...d,od->...o", states, self._heads[f"{name}.weight"])
        return np.asarray(0.5 + 0.5 * np.tanh((logits + self._heads[f"{name}.bias"]) / 2))
