"""Plain text and Markdown: one document, or one message a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from retone.errors import InputError, RetoneError
from retone.files.formats import base
from retone.files.formats.base import BOM, Answered, Row
from retone.files.job import Job
from retone.pipeline.document import MAX_CHARACTERS


class UnfinishedDocumentError(RetoneError):
    """A document has no place for a status, so one that failed is not written."""


class Plain:
    def __init__(self, job: Job) -> None:
        self._job, self.columns = job, ["text"]
        base.check_columns(job, self.columns)

    def rows(self) -> Iterator[Row]:
        pieces = base.read_lines(self._job) if self._job.lines else [self._document()]
        for number, piece in enumerate(pieces, 1):
            text, end = base.split_end(piece) if self._job.lines else (piece, "")
            mark, text = BOM * text.startswith(BOM), text.removeprefix(BOM)
            yield Row(number, {"text": text} if text.strip() else {}, (mark, text, end))

    def _document(self) -> str:
        document = ""
        for line in base.read_lines(self._job):
            if len(document := document + line) > MAX_CHARACTERS:
                raise InputError(
                    f"a document may have {MAX_CHARACTERS:,} characters: divide it, or add --lines"
                )
        return document

    def write(self, path: Path, answered: Iterable[Answered]) -> None:
        job = self._job
        with base.open_output(path, job.encoding) as file:
            for row, results in answered:
                mark, source, end = row.raw
                texts = []
                for request, result in zip(job.requests, results, strict=False):
                    text = result["emotion" if job.detects else "text"]
                    outcome = f"{result['status']} ({result['reason_code']})"
                    if text is None and not job.lines:
                        raise UnfinishedDocumentError(
                            f"{outcome}: {result['reason']} Nothing was written; "
                            "a .jsonl output would hold any draft."
                        )
                    label = f"{request.to}: " * (len(results) > 1)
                    texts.append(label + (f"[retone: {outcome}]" if text is None else text))
                file.write(mark + (end or "\n").join(texts or [source]) + end)
