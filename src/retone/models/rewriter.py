"""Runs the sequence-to-sequence model, over a tree of tokens that all candidates share."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retone.models.folder import Manifest
from retone.models.memory import Memory
from retone.models.network import Network, Text
from retone.models.prompts import OPENING
from retone.models.runtime import open_tokenizer
from retone.models.store import converted
from retone.models.t5_text import START, is_t5

_HIDDEN = -1e9


class Rewriter:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        cached = converted(folder, Manifest.read(folder, "rewriter"))
        self.tokenizer = open_tokenizer(cached)
        self.encoder = Network(cached / "encoder.onnx", device)
        self.memory = Memory()
        self.decoder = Network(cached / "decoder.onnx", device, self.memory.inputs)
        *opening, self.end = self.tokenizer.encode(OPENING).ids
        self.is_t5 = is_t5(self.tokenizer)
        # BART's decoder starts from the end token.
        self.opening = [START] if self.is_t5 else [self.end, *opening]


@dataclass(frozen=True)
class Run:
    """Tokens to read next, after those that `Decoding.keep` put in `slots`."""

    slots: Sequence[int]
    tokens: Sequence[int]


# The likeliest next tokens, best first, with their log-probabilities.
Choices = list[tuple[int, float]]


class Decoding:
    """The state of one prompt: its encoding, and the memory of every token kept so far."""

    def __init__(self, model: Rewriter, prompt: str) -> None:
        self._decoder, self._memory = model.decoder, model.memory
        ((encoded,),) = model.encoder.run([Text(model.tokenizer.encode(prompt).ids)])
        self._prompt = self._memory.store(encoded)
        self._past: list[int] = []
        for slots in (self._prompt, self._past):
            weakref.finalize(self, self._memory.release, slots)

    def read(self, runs: Sequence[Run]) -> list[list[Choices]]:
        """One pass over all the runs. Gives what may follow each token of each."""
        kept, count = len(self._past), sum(len(run.tokens) for run in runs)
        mask = np.full((count, kept + count), _HIDDEN, np.float32)
        positions: list[int] = []
        self._rows = []
        for run in runs:
            first = len(positions)
            self._rows.append(first)
            for offset in range(len(run.tokens)):
                mask[first + offset, list(run.slots)] = 0
                mask[first + offset, kept + first : kept + first + offset + 1] = 0
                positions.append(len(run.slots) + offset)
        arrays = {
            "mask": mask,
            "past_and_new": np.array([kept, count]),
            "past": np.array(self._past, np.int64),
            "prompt": np.array(self._prompt),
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
        kept, first = len(self._past), self._rows[run]
        self._past += self._memory.store(self._unkept[:, :, first : first + count])
        return range(kept, kept + count)
