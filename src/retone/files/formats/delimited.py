"""CSV and TSV. A row is written back as the characters it was, with cells added at its end."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path

from retone.errors import InputError
from retone.files.formats import base
from retone.files.formats.base import BOM, Answered, Row
from retone.files.formats.columns import inert, result_cells, result_columns
from retone.files.formats.header import (
    ROWS_SEARCHED,
    find_header,
    header_index,
    reach,
    unique_names,
    usual_reach,
)
from retone.files.job import Job

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**31 - 1


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    spaced: bool = False
    quoted: bool = True


class Delimited:
    def __init__(self, job: Job) -> None:
        csv.field_size_limit(_LONGEST_CELL)
        self._job = job
        delimiters = dict.fromkeys("\t" * (job.input.suffix.lower() == ".tsv") + _DELIMITERS)
        tops = {delimiter: self._top(_Dialect(delimiter)) for delimiter in delimiters}

        def fit(delimiter: str) -> tuple[int, ...]:
            """Best is the highest header of several cells; without a header, the widest rows."""
            top = tops[delimiter]
            if (index := find_header(top, job.column)) is None:
                return False, usual_reach(top)
            return True, reach(top[index]) > 1, -index, len(top[index])

        best = max(delimiters, key=fit)
        self._header = header_index(tops[best], job.column)
        names = tops[best][self._header]
        spaced = best != "\t" and len(names) > 1 and all(n.startswith(" ") for n in names[1:] if n)
        dialects = [_Dialect(best, spaced)]
        if len(names) == 1:  # which shows no delimiter, so take one that splits no row
            dialects = [_Dialect(delimiter) for delimiter in delimiters]
        elif best == "\t":
            bare = replace(dialects[0], quoted=False)
            dialects.insert(0 if self._quotes_join_rows(len(names)) else 1, bare)
        self._settle(dialects)

    def _top(self, dialect: _Dialect) -> list[list[str]]:
        lines = islice(base.read_lines(self._job), ROWS_SEARCHED)
        return [
            [cell.replace('"', "") if cell.startswith(' "') else cell for cell in cells]
            for cells, _, _ in _records(lines, dialect, strict=False)
        ]

    def _quotes_join_rows(self, width: int) -> bool:
        """Many programs quote nothing in TSV, where `"Oh` and a later `no"` are two whole rows."""
        for _, _, raw in _records(base.read_lines(self._job), _Dialect("\t"), strict=False):
            lines = re.findall(r"[^\r\n]+", raw)
            if len(lines) > 1:
                return all(line.count("\t") == width - 1 for line in lines)
        return False

    def _settle(self, dialects: Sequence[_Dialect]) -> None:
        """Takes the first dialect in which the whole file is a table."""
        faults = []
        for self._dialect in dialects:
            try:
                header, width = self._measure()
            except InputError as fault:
                faults.append(fault)
            else:
                base.check_columns(self._job, header)
                self.columns = unique_names(header, width)
                return
        raise faults[0]

    def _measure(self) -> tuple[list[str], int]:
        records = islice(self._records(), self._header, None)
        header, _, _ = next(records)
        width = len(header)
        for cells, line, _ in records:
            if reach(cells[len(header) :]):
                raise InputError(
                    f"line {line} has {len(cells)} cells, but the columns are "
                    f"{base.listed(header)}: put quotes around a cell that holds "
                    f"{self._dialect.delimiter!r}"
                )
            width = max(width, len(cells))
        return header, width

    def _records(self) -> Iterator[tuple[list[str], int, str]]:
        return _records(base.read_lines(self._job), self._dialect, strict=True)

    def rows(self) -> Iterator[Row]:
        for index, (cells, _, raw) in enumerate(self._records()):
            is_data = index > self._header and any(map(str.strip, cells))
            fields = dict(zip_longest(self.columns, cells, fillvalue="")) if is_data else {}
            yield Row(index + 1, fields, (raw, len(cells)))

    def write(self, path: Path, answered: Iterable[Answered]) -> None:
        detects, usual_end, quote_all = self._job.detects, "\n", False
        with base.open_output(path, self._job.encoding) as file:
            for row, results in answered:
                raw, count = row.raw
                body, end = base.split_end(raw)
                added: list[Sequence[object]] = [result_cells(r, detects) for r in results]
                if row.number == self._header + 1:
                    added, usual_end = [list(result_columns(detects))], end or usual_end
                    quote_all = body.count('"') >= 2 * count
                padded = body + self._dialect.delimiter * (len(self.columns) - count + 1)
                for cells in added:
                    file.write(padded + self._spelled(cells, quote_all) + (end or usual_end))
                if not added:
                    file.write(raw)

    def _spelled(self, cells: Sequence[object], quote_all: bool) -> str:
        safe = ["" if cell is None else str(inert(cell)) for cell in cells]
        if not self._dialect.quoted:
            return "\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in safe)
        line = io.StringIO()
        csv.writer(
            line,
            delimiter=self._dialect.delimiter,
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        ).writerow(safe)
        return line.getvalue().removesuffix("\r\n")


def _records(
    lines: Iterable[str], dialect: _Dialect, *, strict: bool
) -> Iterator[tuple[list[str], int, str]]:
    """Each record's cells, its first line's number, and its characters."""
    taken: list[str] = []

    def tapped() -> Iterator[str]:
        for index, line in enumerate(lines):
            taken.append(line)
            yield line if index else line.removeprefix(BOM)

    reader = csv.reader(
        tapped(),
        delimiter=dialect.delimiter,
        skipinitialspace=dialect.spaced,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        strict=strict,
    )
    first = 1
    try:
        for cells in reader:
            yield cells, first, "".join(taken)
            first += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(
            f"line {first} has a quote that is not closed or not doubled ({error})"
        ) from None
