"""Runs a command over a JSON Lines file."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from retone.emotions import parse_emotion
from retone.errors import InputError
from retone.pipeline.document import check_text
from retone.results import Detection, Rewrite

_BATCH = 64


@dataclass(frozen=True)
class Job:
    input: Path
    output: Path
    column: str = "text"
    to_column: str | None = None
    from_column: str | None = None
    force: bool = False


@dataclass(frozen=True)
class Request:
    to: str | None = None
    from_: str | None = None


Run = Callable[[Sequence[str], Request], Iterable[Detection | Rewrite]]


@dataclass(frozen=True)
class _Task:
    line: str
    text: str
    request: Request


def process_file(job: Job, run: Run, requests: Sequence[Request]) -> None:
    """Checks every row first. The output appears whole or not at all."""
    if job.output.exists() and (not job.force or job.output.samefile(job.input)):
        raise InputError(
            f"{job.output} exists: name another output, or add --force if not the input"
        )
    if not job.input.is_file() or (job.output.exists() and not job.output.is_file()):
        raise InputError(
            f"{job.input} and {job.output} must be ordinary files, and the first exist"
        )
    total = sum(1 for _ in _tasks(job, requests))
    statuses: Counter[str] = Counter()
    draft = job.output.with_name(f"{job.output.name}.partial")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as output:
            done = _results(_tasks(job, requests), run)
            console = Console(stderr=True)
            for task, result in track(
                done, total=total, console=console, disable=not console.is_terminal
            ):
                # The row's own bytes are kept, so that no number or escape in it is respelled.
                added = json.dumps(result.to_dict(), ensure_ascii=False)
                output.write(f'{task.line[:-1]}, "retone": {added}}}\n')
                statuses[result.status] += 1
        draft.replace(job.output)
    finally:
        draft.unlink(missing_ok=True)
    print(
        ", ".join(f"{n} {name}" for name, n in statuses.most_common()) or "no rows", file=sys.stderr
    )


def _results(tasks: Iterator[_Task], run: Run) -> Iterator[tuple[_Task, Detection | Rewrite]]:
    while batch := list(islice(tasks, _BATCH)):
        alike = defaultdict(list)
        for task in batch:
            alike[task.request].append(task.text)
        results = {request: iter(run(texts, request)) for request, texts in alike.items()}
        yield from ((task, next(results[task.request])) for task in batch)


def _tasks(job: Job, requests: Sequence[Request]) -> Iterator[_Task]:
    with job.input.open("rb") as file:
        for number, raw in enumerate(file, 1):
            try:
                if line := raw.decode("utf-8-sig").strip():
                    yield from _row_tasks(line, job, requests)
            except ValueError as error:
                cause = {json.JSONDecodeError: "not JSON: ", UnicodeDecodeError: "not UTF-8: "}
                raise InputError(
                    f"{job.input}, line {number}: {cause.get(type(error), '')}{error}"
                ) from None


def _row_tasks(line: str, job: Job, requests: Sequence[Request]) -> Iterator[_Task]:
    row = json.loads(line)
    if not isinstance(row, dict):
        raise InputError("expected a JSON object")
    if "retone" in row:
        raise InputError('it has a "retone" field already, which the result would replace')
    text = _field(row, job.column)
    for request in requests:
        to = parse_emotion(_field(row, job.to_column)) if job.to_column else request.to
        source = _field(row, job.from_column) if job.from_column else None
        from_ = parse_emotion(source) if source else request.from_
        yield _Task(line, check_text("" if text is None else text), Request(to, from_))


def _field(row: dict[str, Any], name: str) -> Any:
    spellings = [name] if name in row else [k for k in row if k.strip().lower() == name.lower()]
    if len(spellings) != 1:
        raise InputError(f"no field {name!r}; the fields are {', '.join(map(repr, row))}")
    return row[spellings[0]]
