"""Runs the sequence-to-sequence model, over a tree of tokens that all candidates share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retone.models.folder import Manifest
from retone.models.network import Network, Text
from retone.models.prompts import OPENING
from retone.models.runtime import open_tokenizer
from retone.models.store import converted
from retone.models.t5_text import START, is_t5

_GROWTH = 32
_HIDDEN = -1e9


class Rewriter:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        cached = converted(folder, Manifest.read(folder, "rewriter"))
        self.tokenizer = open_tokenizer(cached)
        self.encoder = Network(cached / "encoder.onnx", device)
        self.decoder = Network(cached / "decoder.onnx", device)
        *opening, self.end = self.tokenizer.encode(OPENING).ids
        self.is_t5 = is_t5(self.tokenizer)
        # BART's decoder starts from the end token.
        self.opening = [START] if self.is_t5 else [self.end, *opening]


@dataclass(frozen=True)
class Run:
    """Tokens to read next, after those that lie in the memory's `slots`."""

    slots: Sequence[int]
    tokens: Sequence[int]


# The likeliest next tokens, best first, with their log-probabilities.
Choices = list[tuple[int, float]]


class Decoding:
    """The state of one prompt: its encoding, and the memory of every token kept so far."""

    def __init__(self, model: Rewriter, prompt: str) -> None:
        self._decoder = model.decoder
        (encoded,) = model.encoder.run([Text(model.tokenizer.encode(prompt).ids)])
        self._prompt = {f"prompt_{index}": array for index, array in enumerate(encoded)}
        _, heads, _, size = encoded[0].shape
        self._memory = np.zeros((len(encoded), heads, _GROWTH, size), np.float32)
        self._used = 0

    def read(self, runs: Sequence[Run]) -> list[list[Choices]]:
        """One pass over all the runs. Gives what may follow each token of each."""
        capacity, count = self._memory.shape[2], sum(len(run.tokens) for run in runs)
        mask = np.full((count, capacity + count), _HIDDEN, np.float32)
        positions: list[int] = []
        self._rows = []
        for run in runs:
            first = len(positions)
            self._rows.append(first)
            for offset in range(len(run.tokens)):
                mask[first + offset, list(run.slots)] = 0
                mask[first + offset, capacity + first : capacity + first + offset + 1] = 0
                positions.append(len(run.slots) + offset)
        arrays = {
            "mask": mask,
            "past_and_new": np.array([capacity, count]),
            **{f"past_{index}": past[None] for index, past in enumerate(self._memory)},
            **self._prompt,
        }
        ids = [token for run in runs for token in run.tokens]
        ((log_probs, tokens, self._unkept),) = self._decoder.run([Text(ids, positions, arrays)])
        rows = [
            list(zip(*row, strict=True))
            for row in zip(tokens[0].tolist(), log_probs[0].tolist(), strict=True)
        ]
        return [rows[at : at + len(run.tokens)] for at, run in zip(self._rows, runs, strict=True)]

    def keep(self, run: int, count: int) -> range:
        """Remember the first tokens of a run of the last pass, and give their slots."""
        slots, first = range(self._used, self._used + count), self._rows[run]
        if slots.stop > self._memory.shape[2]:
            self._memory = np.pad(self._memory, ((0, 0), (0, 0), (0, count + _GROWTH), (0, 0)))
        self._memory[:, :, slots.start : slots.stop] = self._unkept[:, :, first : first + count]
        self._used = slots.stop
        return slots
