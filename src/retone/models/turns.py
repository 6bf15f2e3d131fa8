"""Shares the cores among model calls, and batches the calls that wait together.

A call never waits for company: a lone caller runs at once, on its own thread and on every core, and
batches grow with the load. A run on all cores leaves some idle, though, so under a lasting backlog
each run takes one core, and they go side by side.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from threading import Condition, Lock
from typing import Any

from retone.threads import stop_if_abandoned

# Takes the items and a number of cores, and gives a result for each item.
Work = Callable[[Sequence[Any], int], list[Any]]

# A larger batch is no faster, and takes more memory and others' time.
_BATCH_TOKENS = 192
# A model is loaded a second time to run on one core, which only a lasting backlog repays: one in
# which this many more runs have begun crowded than not.
_PATIENCE = 100


@dataclass(eq=False)
class _Call:
    work: Work
    items: Sequence[Any]
    tokens: int
    wake: Condition
    running: bool = False
    results: list[Any] | None = None


class Turns:
    """The oldest waiting call goes next, and its thread runs the others of its model with it."""

    def __init__(self, cores: int, patience: int = _PATIENCE) -> None:
        self._cores = self._idle = cores
        self._patience, self._pressure = patience, 0
        self._calls: list[_Call] = []
        self._lock = Lock()

    def take(self, work: Work, items: Sequence[Any], tokens: int) -> list[Any]:
        stop_if_abandoned()
        call, batch, cores = _Call(work, items, tokens, Condition(self._lock)), [], 0
        try:
            with self._lock:
                self._calls.append(call)
                self._wake_next()
                call.wake.wait_for(lambda: call.results is not None or self._next() is call)
                if call.results is None:
                    batch, cores = self._batch(call), self._share()
                    self._start(batch, cores)
            if batch:
                self._run(batch, cores)
            return call.results or []
        finally:
            with self._lock:
                self._idle += cores
                for other in batch:
                    other.running = False
                self._calls = [c for c in self._calls if c is not call and c.results is None]
                self._wake_next()
                for other in batch:
                    other.wake.notify()

    def _waiting(self) -> list[_Call]:
        return [call for call in self._calls if not call.running]

    def _is_crowded(self) -> bool:
        return len(self._calls) > self._cores

    def _share(self) -> int:
        return 1 if self._is_crowded() and self._pressure >= self._patience else self._cores

    def _next(self) -> _Call | None:
        return next(iter(self._waiting()), None) if self._idle >= self._share() else None

    def _wake_next(self) -> None:
        if call := self._next():
            call.wake.notify()

    def _batch(self, first: _Call) -> list[_Call]:
        batch, room = [first], _BATCH_TOKENS - first.tokens
        for call in self._waiting()[1:]:
            if call.work == first.work and call.tokens <= room:
                batch.append(call)
                room -= call.tokens
        return batch

    def _start(self, batch: Sequence[_Call], cores: int) -> None:
        self._idle -= cores
        if self._pressure < self._patience:
            self._pressure = max(0, self._pressure + (1 if self._is_crowded() else -1))
        for call in batch:
            call.running = True
        self._wake_next()

    def _run(self, batch: Sequence[_Call], cores: int) -> None:
        try:
            results = iter(batch[0].work([item for call in batch for item in call.items], cores))
        except Exception:
            if len(batch) == 1:
                raise
            self._run(batch[:1], cores)  # the fault may be another call's
            return
        for call in batch:
            call.results = list(islice(results, len(call.items)))
