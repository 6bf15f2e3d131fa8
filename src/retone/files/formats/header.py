"""Finds a table's header below any title rows."""

import re
from collections.abc import Sequence
from itertools import count
from statistics import median_low

from retone.errors import InputError
from retone.files.formats.base import listed, spellings

ROWS_SEARCHED = 50
_REMARK = re.compile(r"sep=.?|# .*")  # Excel's hint, or a comment in one cell
Cells = Sequence[str]


def reach(cells: Cells) -> int:
    """How many cells there are up to the last one that is filled."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def usual_reach(top: Sequence[Cells]) -> int:
    return median_low([reach(cells) for cells in top if reach(cells)] or [0])


def find_header(top: Sequence[Cells], column: str) -> int | None:
    """The index of the first row that names the column. A title may hold that name alone."""
    naming = [index for index, cells in enumerate(top) if spellings(column, cells)]
    return next((index for index in naming if reach(top[index]) > 1), naming[0] if naming else None)


def header_index(top: Sequence[Cells], column: str) -> int:
    """Refuses to take for the header a row of data in which a cell happens to say "text"."""
    if not any(map(reach, top)):
        raise InputError("the table is empty: it needs a header row")
    index = find_header(top, column)
    if index is None:
        likeliest = next(cells for cells in top if reach(cells) >= usual_reach(top))
        raise InputError(
            f"no column is named {column!r}; the columns are {listed(likeliest)}: "
            "choose one with --column"
        )
    titles = (cells for cells in top[:index] if not _REMARK.fullmatch("\n".join(cells).strip()))
    rivals = (c for c in titles if reach(c) >= reach(top[index]) or spellings(column, c))
    if (above := next(rivals, None)) and reach(top[index - 1]):
        raise InputError(
            f"row {index + 1} has {column!r}, but the columns may be {listed(above)} above it: "
            "choose one with --column, or put an empty row above the header"
        )
    return index


def unique_names(header: Cells, width: int) -> list[str]:
    """A name for every column, also the unnamed and those that repeat a name."""
    names: list[str] = []
    for place, name in enumerate([*header, *[""] * (width - len(header))], 1):
        if not name.strip() or name in names:
            others = (f"{name.strip() or 'column'}_{number}" for number in count(place))
            name = next(other for other in others if other not in (*header, *names))
        names.append(name)
    return names
