"""JSON Lines. A row keeps its own characters, so that no number or escape is respelled."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from retone.errors import InputError
from retone.files.formats import base
from retone.files.formats.base import BOM, Answered, Row
from retone.files.job import Job

RESULT_FIELD = "retone"


class JsonLines:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.columns = list({name: None for row in self.rows() for name in row.fields})
        if self.columns:
            base.check_columns(job, self.columns)

    def rows(self) -> Iterator[Row]:
        for number, line in enumerate(base.read_lines(self._job), 1):
            if not (written := line.removeprefix(BOM).strip()):
                yield Row(number, raw=line)
                continue
            try:
                fields = json.loads(written)
                if not isinstance(fields, dict):
                    raise ValueError(f"it is a {type(fields).__name__}")
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise InputError(
                    f"line {number} is not a JSON object ({cause}): each line must be one"
                ) from None
            yield Row(number, fields, line)

    def write(self, path: Path, answered: Iterable[Answered]) -> None:
        with base.open_output(path, self._job.encoding) as file:
            for row, results in answered:
                opening, end = row.raw.rstrip()[:-1], base.split_end(row.raw)[1] or "\n"
                for result in results:
                    # Escapes hold in any encoding, and for any character.
                    added = json.dumps(result, ensure_ascii=self._job.encoding != "utf-8")
                    file.write(f'{opening}, "{RESULT_FIELD}": {added}}}{end}')
                    opening = opening.removeprefix(BOM)
                if not results:
                    file.write(row.raw)
