"""Excel workbooks.

The results are added to one sheet's XML and every other part is copied, since a workbook that
a library loads and saves again loses its charts and the values of its formulas.
"""

import re
import shutil
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Any
from xml.sax import parse
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl
from zipfile import ZIP64_LIMIT, ZipFile

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from retone.errors import InputError
from retone.files.formats import columns
from retone.files.formats.base import Answered, Row, check_columns, listed, spellings
from retone.files.formats.header import ROWS_SEARCHED, find_header, header_index, unique_names
from retone.files.job import Job

# What XML cannot hold, and what would read as the escape for it.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
Added = tuple[int, Sequence[object]]


class Workbook:
    def __init__(self, job: Job) -> None:
        self._job = job
        with self._opened() as book:
            tops = {sheet.title: _top(sheet) for sheet in book.worksheets}
            self._title = _choose_sheet(tops, job)
            top, sheet = tops[self._title], book[self._title]
            self._header = header_index(top, job.column)
            self._part = sheet._worksheet_path
            self._height = width = 0
            for cells in _values(sheet):
                self._height, width = self._height + 1, max(width, len(cells))
        if width + len(columns.result_columns(job.detects)) > columns.SHEET_COLUMNS:
            raise InputError(f"the sheet {self._title!r} has no room for more columns")
        check_columns(job, top[self._header])
        self.columns = unique_names(top[self._header], width)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        # It warns of features that it would not save, and it saves nothing here.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            with closing(load_workbook(self._job.input, read_only=True, data_only=True)) as book:
                yield book
        except InputError:
            raise
        except Exception as error:  # the library lets its zip and XML readers' errors through
            raise InputError(f"cannot read {self._job.input} as a workbook: {error}") from None

    def rows(self) -> Iterator[Row]:
        with self._opened() as book:
            for index, cells in enumerate(_values(book[self._title])):
                is_data = index > self._header and any(_text(cell).strip() for cell in cells)
                yield Row(index + 1, dict(zip_longest(self.columns, cells)) if is_data else {})

    def write(self, path: Path, answered: Iterable[Answered]) -> None:
        names = list(columns.result_columns(self._job.detects))
        extent = f"A1:{get_column_letter(len(self.columns) + len(names))}{self._height}"

        def added() -> Iterator[Added]:
            yield self._header + 1, names
            for row, results in answered:
                for result in results:
                    yield row.number, columns.result_cells(result, self._job.detects)

        with ZipFile(self._job.input) as old, ZipFile(path, "w") as new:
            for part in old.infolist():
                large = part.file_size > ZIP64_LIMIT // 64  # the results may multiply its size
                with (
                    old.open(part) as before,
                    new.open(copy(part), "w", force_zip64=large) as after,
                ):
                    if part.filename == self._part:
                        parse(before, _Widener(after, added(), len(self.columns), extent))
                    else:
                        shutil.copyfileobj(before, after)


class _Widener(XMLGenerator):
    """Copies a sheet, and ends its rows with the added cells."""

    def __init__(self, file: IO[bytes], added: Iterator[Added], width: int, extent: str) -> None:
        super().__init__(file, "utf-8", short_empty_elements=True)
        self._added, self._width, self._extent = added, width, extent
        self._next: Added | None = next(added)
        self._row = 0

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        kept = dict(attrs.items())
        match name.rpartition(":")[2]:
            case "dimension":
                kept["ref"] = self._extent
            case "row":
                self._row = int(kept.get("r", self._row + 1))
                kept.pop("spans", None)
        super().startElement(name, AttributesImpl(kept))

    def endElement(self, name: str) -> None:  # noqa: N802
        if name.rpartition(":")[2] == "row" and self._next and self._next[0] == self._row:
            for column, cell in enumerate(self._next[1], self._width + 1):
                if cell is not None:
                    self._cell(name.removesuffix("row"), column, cell)
            self._next = next(self._added, None)
        super().endElement(name)

    def _cell(self, prefix: str, column: int, cell: object) -> None:
        place = {"r": f"{get_column_letter(column)}{self._row}"}
        nested = {"c": place, "v": {}}
        if isinstance(cell, str):
            columns.check_sheet_cell(cell, self._row)
            nested = {"c": place | {"t": "inlineStr"}, "is": {}, "t": {"xml:space": "preserve"}}
        for tag, attributes in nested.items():
            super().startElement(prefix + tag, AttributesImpl(attributes))
        self.characters(_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", str(cell)))
        for tag in reversed(nested):
            super().endElement(prefix + tag)


def _choose_sheet(tops: dict[str, list[list[str]]], job: Job) -> str:
    if job.sheet:
        found = spellings(job.sheet, tops)
    else:
        found = [title for title, top in tops.items() if find_header(top, job.column) is not None]
        found = found or [title for title, top in tops.items() if top][:1] or list(tops)[:1]
    if len(found) == 1:
        return found[0]
    cause = f"several sheets have a column {job.column!r}" if found else "there is no such sheet"
    raise InputError(f"{cause}: give --sheet one of {listed(found or tops)}")


def _values(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs record too few, which would hide rows
    for cells in sheet.iter_rows(values_only=True):
        yield [unescape(cell) if isinstance(cell, str) else cell for cell in cells]


def _top(sheet: Any) -> list[list[str]]:
    return [list(map(_text, cells)) for cells in islice(_values(sheet), ROWS_SEARCHED)]


def _text(cell: object) -> str:
    return "" if cell is None else str(cell)
