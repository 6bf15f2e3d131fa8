"""Bounded queues in front of the models, which batch the requests that wait together."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice, takewhile
from threading import Lock
from typing import Any

_SHORT_CHARACTERS = 1000
_SHORT_SENTENCES = 12
_SENTENCE_END = re.compile(r"[.!?]\s+|\s*[^\S ]\s*")
_BATCH_REQUESTS = 32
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
    abandoned: bool = False

    def abandon(self) -> None:
        """Give up the place in the queue; or, once started, the texts that are still to come."""
        self.abandoned = True
        self.results.cancel()

    @property
    def is_long(self) -> bool:
        if sum(map(len, self.texts)) > _SHORT_CHARACTERS:
            return True
        return sum(len(_SENTENCE_END.split(text)) for text in self.texts) > _SHORT_SENTENCES


class Lane:
    """Serves jobs in order of arrival. The first takes along those with the same options."""

    def __init__(self, room: int, batch: int, workers: int = 1) -> None:
        self._room, self._batch = room, batch
        self._waiting: list[Job] = []
        self._lock = Lock()
        self._workers = ThreadPoolExecutor(workers)

    def waiting(self) -> int:
        return sum(not job.abandoned for job in self._waiting)

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting = [other for other in self._waiting if not other.abandoned]
            if len(self._waiting) >= self._room:
                raise OverloadedError
            self._waiting.append(job)
        self._workers.submit(lambda: _run(self._take()))

    def _take(self) -> list[Job]:
        with self._lock:
            calls = [(job.method, job.options) for job in self._waiting]
            alike = [j for j, call in zip(self._waiting, calls, strict=True) if call == calls[0]]
            batch = alike[: self._batch]
            self._waiting = [job for job in self._waiting if job not in batch]
        return [job for job in batch if job.results.set_running_or_notify_cancel()]


def _run(batch: Sequence[Job]) -> None:
    if not batch:
        return
    try:
        texts = [text for job in batch for text in job.texts]
        results = batch[0].method(texts, **batch[0].options)
        results = takewhile(lambda _: not all(job.abandoned for job in batch), results)
        for job in batch:
            job.results.set_result(list(islice(results, len(job.texts))))
    except Exception as error:
        if len(batch) == 1:
            batch[0].results.set_exception(error)
            return
        # One request's fault must not fail the others.
        for job in batch:
            if not job.results.done():
                _run([job])


class Lanes:
    """Lanes run side by side, so no short request waits for a long one, nor reading for rewriting.

    `remote_calls` is how many short rewrites may wait on an llm server at once.
    """

    def __init__(self, room: int, remote_calls: int = 0) -> None:
        long_room = max(1, room // _LONG_SHARE)
        self.by_name = {
            "detect": Lane(room, _BATCH_REQUESTS),
            "rewrite": Lane(room, 1, remote_calls) if remote_calls else Lane(room, _BATCH_REQUESTS),
            "long_detect": Lane(long_room, 1),
            "long_rewrite": Lane(long_room, 1),
        }

    def submit(self, kind: str, job: Job) -> None:
        self.by_name[f"long_{kind}" if job.is_long else kind].submit(job)
