"""Runs one model call at a time, and batches the calls that wait together.

Each run takes every core, so two at once would only slow each other. A call never waits for
company: a lone caller runs at once, on its own thread, and batches grow with the load.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from threading import Condition
from typing import Any

from retone.threads import stop_if_abandoned

# Gives a result for each item.
Work = Callable[[Sequence[Any]], list[Any]]

# A larger batch is no faster, and takes more memory and others' time.
_BATCH_TOKENS = 192


@dataclass(eq=False)
class _Call:
    work: Work
    items: Sequence[Any]
    tokens: int
    results: list[Any] | None = None


class Turns:
    """The oldest call goes next, and its thread runs the others of its model with it."""

    def __init__(self) -> None:
        self._calls: list[_Call] = []
        self._changed = Condition()

    def take(self, work: Work, items: Sequence[Any], tokens: int) -> list[Any]:
        stop_if_abandoned()
        call = _Call(work, items, tokens)
        try:
            with self._changed:
                self._calls.append(call)
                self._changed.wait_for(lambda: call.results is not None or self._calls[0] is call)
            if call.results is None:
                batch = self._batch(call)
                try:
                    self._run(batch)
                except Exception:
                    if len(batch) == 1:
                        raise
                    self._run([call])  # the fault may be another call's
            return call.results or []
        finally:
            with self._changed:
                self._calls = [other for other in self._calls if other is not call]
                self._changed.notify_all()

    def _batch(self, first: _Call) -> list[_Call]:
        batch, room = [first], _BATCH_TOKENS - first.tokens
        for call in self._calls[1:]:
            if call.work == first.work and call.tokens <= room:
                batch.append(call)
                room -= call.tokens
        return batch

    def _run(self, batch: Sequence[_Call]) -> None:
        results = iter(batch[0].work([item for call in batch for item in call.items]))
        with self._changed:
            for call in batch:
                call.results = list(islice(results, len(call.items)))
            self._calls = [call for call in self._calls if call.results is None]
            self._changed.notify_all()
