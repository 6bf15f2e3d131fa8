"""Runs a transformer's graph on the texts of any number of threads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from retone.errors import ModelError
from retone.models.runtime import open_session, usable_cores
from retone.models.turns import Turns
from retone.threads import side_by_side

# A long document is read in calls of this size, so that others get their turns in between.
_CALL_TOKENS = 128
_CORES = usable_cores()
_TURNS = Turns(_CORES)

Outputs = tuple[NDArray[Any], ...]


@dataclass(frozen=True)
class Text:
    """`positions` count from 0 unless given. `arrays` are its items of the graph's list inputs."""

    ids: Sequence[int]
    positions: Sequence[int] = ()
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)


class Network:
    """`shared` gives the inputs that belong to no one text, as they are when a run starts."""

    def __init__(
        self, path: Path, device: str, shared: Callable[[], dict[str, Any]] = dict
    ) -> None:
        self._path, self._shared = path, shared
        self._session = open_session(path, device)
        # A GPU gains nothing from a second copy.
        self._one_core = None if device == "cpu" else self._session
        self._opening = Lock()

    def run(self, texts: Sequence[Text]) -> Iterator[Outputs]:
        """Each text's share of the graph's outputs: the same bits, whatever runs beside it."""
        for outputs in side_by_side(self._take_turn, _in_calls(texts)):
            yield from outputs

    def _take_turn(self, call: Sequence[Text]) -> list[Outputs]:
        return _TURNS.take(self._run_batch, call, sum(len(text.ids) for text in call))

    def _run_batch(self, texts: Sequence[Text], cores: int) -> list[Outputs]:
        session = self._session if cores == _CORES else self._one_core_session()
        outputs = session.run(None, packed(texts) | self._shared())
        ends = np.cumsum([len(text.ids) for text in texts])[:-1]
        shares = (np.split(output, ends, axis=-2) for output in outputs)
        return list(zip(*shares, strict=True))

    def _one_core_session(self) -> InferenceSession:
        """A session's threads are fixed when it opens, but any number of runs may share it."""
        with self._opening:
            if self._one_core is None:
                try:
                    self._one_core = open_session(self._path, "cpu", one_core=True)
                except ModelError:  # the cache was cleared since the start
                    self._one_core = self._session
            return self._one_core


def packed(texts: Sequence[Text]) -> dict[str, Any]:
    """The graph's inputs, with the texts end to end."""
    return {
        "ids": np.concatenate([text.ids for text in texts])[None],
        "positions": np.concatenate([text.positions or range(len(text.ids)) for text in texts]),
        "lengths": np.array([len(text.ids) for text in texts]),
        **{name: [text.arrays[name] for text in texts] for name in texts[0].arrays},
    }


def _in_calls(texts: Sequence[Text]) -> list[list[Text]]:
    calls: list[list[Text]] = []
    room = 0
    for text in texts:
        if len(text.ids) > room:
            calls.append([])
            room = _CALL_TOKENS
        calls[-1].append(text)
        room -= len(text.ids)
    return calls
