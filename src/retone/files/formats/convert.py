"""Writes rows into a new file of another kind than the input's."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from retone.errors import InputError
from retone.files.formats import columns
from retone.files.formats.base import Answered, Source, open_output
from retone.files.formats.jsonl import RESULT_FIELD
from retone.files.job import Job

_SIGNED_NUMBER = re.compile(r"[-+][\d.,]+")
_EXACT_IN_A_SHEET = 10**15


def write_jsonl(path: Path, answered: Iterable[Answered]) -> None:
    with open_output(path) as file:
        for row, results in answered:
            fields = {name: None if _is_void(cell) else cell for name, cell in row.fields.items()}
            for result in results:
                line = json.dumps(fields | {RESULT_FIELD: result}, ensure_ascii=False, default=str)
                file.write(f"{line}\n")


def write_csv(
    delimiter: str, names: Sequence[str], detects: bool, path: Path, answered: Iterable[Answered]
) -> None:
    with open_output(path) as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [cell if _SIGNED_NUMBER.fullmatch(str(cell)) else columns.inert(cell) for cell in cells]
            for cells in _table(names, detects, answered)
        )


def write_xlsx(
    names: Sequence[str], detects: bool, path: Path, answered: Iterable[Answered]
) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory() as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that every run's bytes agree
        sheet = book.add_worksheet()
        styles = {
            kind: book.add_format({"num_format": style})
            for kind, style in {
                date: "yyyy-mm-dd",
                datetime: "yyyy-mm-dd hh:mm:ss",
                time: "hh:mm:ss",
            }.items()
        }
        for row, cells in enumerate(_table(names, detects, answered)):
            for column, cell in enumerate(cells):
                if type(cell) in styles and not getattr(cell, "tzinfo", None):
                    sheet.write_datetime(row, column, cell, styles[type(cell)])
                elif isinstance(cell, int | float) and abs(cell) < _EXACT_IN_A_SHEET:
                    sheet.write(row, column, cell)
                elif cell is not None:
                    _write_text(sheet, row, column, str(cell))
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    columns.check_sheet_cell(text, row + 1)
    text = text.encode(errors="backslashreplace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def check_fits_sheet(source: Source, job: Job) -> None:
    height = 1
    for row in source.rows():
        height += len(job.requests) * bool(row.fields)
        for cell in row.fields.values():
            columns.check_sheet_cell(_flat(cell), row.number)
    width = len(source.columns) + len(columns.result_columns(job.detects))
    if height > columns.SHEET_ROWS or width > columns.SHEET_COLUMNS:
        raise InputError(f"{height:,} rows of {width:,} cells do not fit a sheet: use .csv")


def _table(
    names: Sequence[str], detects: bool, answered: Iterable[Answered]
) -> Iterator[list[object]]:
    yield [*names, *columns.result_columns(detects)]
    for row, results in answered:
        for result in results:
            kept = (_flat(row.fields.get(name)) for name in names)
            yield [*kept, *columns.result_cells(result, detects)]


def _flat(cell: object) -> object:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return None if _is_void(cell) else cell


def _is_void(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)
