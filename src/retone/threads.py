"""Spreads one caller's work over threads, so that its model calls can share batches."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import Context, ContextVar
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = 16
# So that one slow item leaves no thread idle, while a caller who stops reading wastes little.
_AHEAD = 3 * _THREADS
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def as_worker(abandoned: Event, work: Callable[[Item], Result], item: Item) -> Result:
    """The work stays on this thread, and ends at its next model call once `abandoned` is set."""
    context = Context()
    context.run(_abandoned.set, abandoned)
    return context.run(work, item)


def stop_if_abandoned() -> None:
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`. What is unfinished when the caller stops reading is abandoned."""
    if len(items) < 2 or _abandoned.get():
        yield from map(work, items)
        return
    pool, abandoned = ThreadPoolExecutor(_THREADS), Event()
    started: deque[Future[Result]] = deque()
    try:
        for item in items:
            started.append(pool.submit(as_worker, abandoned, work, item))
            if len(started) == _AHEAD:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
