"""Cuts the rows into batches of tasks, and answers a batch: the same on one machine and on Ray."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from retone.emotions import parse_emotion
from retone.errors import InputError
from retone.files.formats.base import Row
from retone.files.job import Job, Request, Result, Run
from retone.pipeline.document import MAX_CHARACTERS
from retone.results import Detection, Rewrite

# A batch is what a kill can lose. Resume state counts batches, so the sizes must stay.
_DETECTIONS, _REWRITES = 256, 64


@dataclass(frozen=True)
class Task:
    text: str
    request: Request


# A cell that the models cannot take has its result from the start.
Batch = Sequence[Task | Result]


def batches(rows: Iterable[Row], job: Job) -> Iterator[Batch]:
    tasks = (_task(row, request, job) for row in rows if row.fields for request in job.requests)
    while batch := list(islice(tasks, _DETECTIONS if job.detects else _REWRITES)):
        yield batch


def answer(batch: Batch, run: Run, tick: Callable[[], object] = lambda: None) -> list[Result]:
    alike: dict[Request, list[tuple[int, str]]] = defaultdict(list)
    results: dict[int, Result] = {}
    for place, task in enumerate(batch):
        if isinstance(task, Task):
            alike[task.request].append((place, task.text))
        else:
            results[place] = task
    for request, group in alike.items():
        places, texts = zip(*group, strict=True)
        for place, result in zip(places, run(texts, request), strict=True):
            results[place] = result.to_dict()
            tick()
    return [results[place] for place in range(len(batch))]


def _task(row: Row, request: Request, job: Job) -> Task | Result:
    cell, to, from_ = (row.get(name) for name in (job.column, job.to_column, job.from_column))
    text = "" if cell is None else str(cell)

    def failed(code: str, reason: str) -> Result:
        why: dict[str, Any] = {"status": "failed", "reason_code": code, "reason": reason}
        if job.detects:
            return Detection(source=text, **why).to_dict()
        return Rewrite(source=text, target_emotion=request.to, **why).to_dict()

    if isinstance(cell, list | dict | bytes):
        return failed("not_text", f"The cell holds a {type(cell).__name__} value, not a text.")
    if len(text) > MAX_CHARACTERS:
        return failed("too_long", f"The text is longer than {MAX_CHARACTERS:,} characters.")
    if job.detects and not text.strip():
        return failed("empty", "The text has no words to read.")
    try:
        target = parse_emotion(to or "") if job.to_column else request.to
        source = parse_emotion(from_) if str(from_ or "").strip() else request.from_
    except InputError as error:
        return failed("unknown_emotion", f"The row names an {error}")
    return Task(text, Request(target, source))
