"""The keys and values that a decoder attends to, of all the prompts that it is working on."""

from collections import deque
from threading import Lock

import numpy as np

from retone.models.folder import Floats

_GROWTH = 128


class Memory:
    """A slot for each token. The runtime reads one shared array in place, but copies a list."""

    def __init__(self) -> None:
        self._array: Floats = np.zeros((0, 0, 0, 0), np.float32)
        self._free: deque[int] = deque()
        self._lock = Lock()

    def store(self, tokens: Floats) -> list[int]:
        """Takes (keys and values by layer, heads, tokens, head size), and gives the slots."""
        with self._lock:
            if len(self._free) < tokens.shape[2]:
                self._grow(*tokens.shape)
            slots = [self._free.pop() for _ in range(tokens.shape[2])]
            self._array[:, :, slots] = tokens
        return slots

    def release(self, slots: list[int]) -> None:
        # Takes no lock, since the garbage collector may call it from within `store`.
        self._free.extend(slots)

    def inputs(self) -> dict[str, Floats]:
        return {f"memory_{index}": layer[None] for index, layer in enumerate(self._array)}

    def _grow(self, layers: int, heads: int, needed: int, size: int) -> None:
        """A run that is under way goes on reading the old array, which holds all that it needs."""
        old = self._array.shape[2]
        array = np.zeros((layers, heads, old + old // 4 + needed + _GROWTH, size), np.float32)
        if old:
            array[:, :, :old] = self._array
        self._array = array
        self._free.extendleft(range(old, array.shape[2]))
