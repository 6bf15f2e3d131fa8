"""What every kind of file gives: rows with named fields."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TextIO

from retone.errors import InputError
from retone.files.job import Job, Result

BOM = "\ufeff"
_COLUMNS_LISTED = 40


@dataclass(frozen=True)
class Row:
    """A title, a header or an empty row has no fields, and gets no result.

    `raw` is what the row's own format needs to write it back as it was.
    """

    number: int
    fields: Mapping[str, Any] = field(default_factory=dict)
    raw: Any = None

    def get(self, column: str | None) -> Any:
        if column is None or column in self.fields:
            return self.fields.get(column or "")
        found = spellings(column, self.fields)
        return self.fields[one_column(column, self.fields)] if found else None


Answered = tuple[Row, list[Result]]
Writer = Callable[[Path, Iterable[Answered]], None]


class Source(Protocol):
    columns: list[str]

    def rows(self) -> Iterator[Row]:
        """From the top, each time that it is called."""

    def write(self, path: Path, answered: Iterable[Answered]) -> None:
        """The same file, with the results added."""


def spellings(wanted: str, names: Iterable[str]) -> list[str]:
    def folded(name: str) -> str:
        return " ".join(name.split()).casefold()

    return [name for name in names if folded(name) == folded(wanted)]


def one_column(wanted: str, names: Collection[str]) -> str:
    found = [name for name in names if name == wanted] or spellings(wanted, names)
    if len(found) == 1:
        return found[0]
    cause = "several columns are" if found else "no column is"
    raise InputError(f"{cause} named {wanted!r}; the columns are {listed(names)}")


def check_columns(job: Job, names: Collection[str]) -> None:
    for wanted in job.named_columns:
        one_column(wanted, names)


def listed(names: Collection[str]) -> str:
    shown = [repr(name[:60]) for name in names if name][:_COLUMNS_LISTED]
    return ", ".join(shown) + " and more" * (len(names) > _COLUMNS_LISTED)


def read_lines(job: Job) -> Iterator[str]:
    """Each with its own line end."""
    try:
        with job.input.open(encoding=job.encoding, newline="") as file:
            yield from file
    except LookupError:
        raise InputError(f"unknown encoding {job.encoding!r}") from None
    except UnicodeError:
        raise InputError(
            f"{job.input} is not {job.encoding}: name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16"
        ) from None


def open_output(path: Path, encoding: str = "utf-8") -> TextIO:
    return path.open("w", encoding=encoding, errors="backslashreplace", newline="")


def split_end(line: str) -> tuple[str, str]:
    body = line.rstrip("\r\n")
    return body, line[len(body) :]
