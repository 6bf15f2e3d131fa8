"""A file's three passes: check every row, answer what the journal lacks, write the output."""

import hashlib
import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from datetime import timedelta
from itertools import islice

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task
from rich.text import Text

from retone.errors import InputError
from retone.files.batches import Batch, answer, batches
from retone.files.formats import open_source, writer_for
from retone.files.formats.base import Answered, Source
from retone.files.formats.plain import UnfinishedDocumentError
from retone.files.job import Job, Result, Run
from retone.files.journal import Journal, digest, open_journal
from retone.files.outputs import check_paths, drafted
from retone.files.report import report_page
from retone.files.summary import Summary

log = logging.getLogger("retone")


def process_file(job: Job, run: Run) -> Summary:
    check_paths(job)
    identity = _identity(job)
    source = open_source(job)
    write = writer_for(source, job)
    total = sum(map(len, batches(source.rows(), job)))
    summary = Summary(job.detects)
    resume = job.output.with_name(f"{job.output.name}.retone-resume")
    with open_journal(resume, identity, force=job.force) as journal, ExitStack() as drafts:
        try:
            _fill(journal, batches(source.rows(), job), total, job, run)
        except KeyboardInterrupt:
            log.info("Stopped. The same command goes on from here.")
            raise
        _check_unchanged(job, identity)
        answered = _answered(source, journal, job, summary)
        try:
            drafts.enter_context(drafted(job.output, lambda path: write(path, answered)))
        except UnfinishedDocumentError:
            journal.clear()
            raise
        if job.report:
            page = report_page(summary, job.input.name).encode(errors="replace")
            drafts.enter_context(drafted(job.report, lambda path: path.write_bytes(page)))
        _check_unchanged(job, identity)
    return summary


def _identity(job: Job) -> dict[str, str]:
    """Digests, so that no option's value is stored."""
    reading = ("column", "to_column", "from_column", "sheet", "lines", "encoding")
    settings = {
        "command": [job.detects, *map(asdict, job.requests)],
        **{f"--{name.replace('_', '-')}": getattr(job, name) for name in reading},
        **job.settings,
    }
    with job.input.open("rb") as file:
        return {"input": hashlib.file_digest(file, "sha256").hexdigest()} | {
            name: digest(value) for name, value in settings.items()
        }


def _check_unchanged(job: Job, identity: dict[str, str]) -> None:
    """Hours may have passed since the run began."""
    check_paths(job)
    if _identity(job) != identity:
        raise InputError(f"{job.input} changed during the run: put it back, or add --force")


def _fill(journal: Journal, every: Iterable[Batch], total: int, job: Job, run: Run) -> None:
    finished = journal.sizes()
    if done := sum(finished.values()):
        log.info("Resuming: %s of %s rows are done", f"{done:,}", f"{total:,}")
    if done == total:
        return
    waiting = ((number, batch) for number, batch in enumerate(every) if number not in finished)
    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), _Pace()
    progress = Progress(*columns, console=console, disable=not console.is_terminal)
    bar = progress.add_task("", total=total, completed=done, resumed=done)
    answers: Generator[tuple[int, list[Result]], None, None]
    if job.ray:
        from retone.files.cluster import answer_on_ray

        answers = answer_on_ray(waiting, run, job.ray)
    else:
        answers = ((n, answer(batch, run, lambda: progress.advance(bar))) for n, batch in waiting)
    with progress, closing(answers):
        for number, results in answers:
            journal.add(number, results)
            done += len(results)
            progress.update(bar, completed=done)


class _Pace(ProgressColumn):
    """Over the whole run: results come in bursts, which would mislead a recent average."""

    def render(self, task: Task) -> Text:
        if not (
            task.elapsed and (rate := (task.completed - task.fields["resumed"]) / task.elapsed)
        ):
            return Text("")
        left = timedelta(seconds=round((task.remaining or 0) / rate))
        return Text(f"{rate:,.1f} rows/s, {left} left")


def _answered(source: Source, journal: Journal, job: Job, summary: Summary) -> Iterator[Answered]:
    waiting = journal.results()
    for row in source.rows():
        results = list(islice(waiting, len(job.requests) if row.fields else 0))
        for result in results:
            summary.add(row.number, result)
        yield row, results
