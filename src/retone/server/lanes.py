"""Bounded queues in front of the threads that answer requests."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any

from retone.threads import as_worker

_SHORT_CHARACTERS = 1000
_SHORT_SENTENCES = 12
_SENTENCE_END = re.compile(r"[.!?]\s+|\s*[^\S ]\s*")
_DETECTIONS = 16
_LONG_SHARE = 8


class OverloadedError(Exception):
    """The lane has no room for another request."""


@dataclass(eq=False)
class Job:
    """One request: a `Retone.*_many` method and its arguments."""

    method: Callable[..., Iterator[Any]]
    texts: Sequence[str]
    options: dict[str, Any]
    results: Future[list[Any]] = field(default_factory=Future)
    abandoned: Event = field(default_factory=Event)

    def abandon(self) -> None:
        """Give up the place in the queue; or, once started, the model calls still to come."""
        self.abandoned.set()
        self.results.cancel()

    def run(self) -> None:
        if self.results.set_running_or_notify_cancel():
            try:
                self.results.set_result(as_worker(self.abandoned, self._answer, self.texts))
            except Exception as error:
                self.results.set_exception(error)

    def _answer(self, texts: Sequence[str]) -> list[Any]:
        return list(self.method(texts, **self.options))

    @property
    def is_long(self) -> bool:
        if sum(map(len, self.texts)) > _SHORT_CHARACTERS:
            return True
        return sum(len(_SENTENCE_END.split(text)) for text in self.texts) > _SHORT_SENTENCES


class Lane:
    """Starts jobs in order of arrival. The models batch the calls of those that run together."""

    def __init__(self, room: int, workers: int) -> None:
        self._room = room
        self._waiting: list[Job] = []
        self._lock = Lock()
        self._workers = ThreadPoolExecutor(workers)

    def waiting(self) -> int:
        return sum(not job.abandoned.is_set() for job in self._waiting)

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting = [other for other in self._waiting if not other.abandoned.is_set()]
            if len(self._waiting) >= self._room:
                raise OverloadedError
            self._waiting.append(job)
        self._workers.submit(self._run_next)

    def _run_next(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            job = self._waiting.pop(0)
        job.run()


class Lanes:
    """Lanes run side by side, so no short request waits for a long one, nor reading for rewriting.

    `rewrites` is how many short requests are rewritten at once.
    """

    def __init__(self, room: int, rewrites: int) -> None:
        long_room = max(1, room // _LONG_SHARE)
        self.by_name = {
            "detect": Lane(room, _DETECTIONS),
            "rewrite": Lane(room, rewrites),
            "long_detect": Lane(long_room, 1),
            "long_rewrite": Lane(long_room, 1),
        }

    def submit(self, kind: str, job: Job) -> None:
        self.by_name[f"long_{kind}" if job.is_long else kind].submit(job)
