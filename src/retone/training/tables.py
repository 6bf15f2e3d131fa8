"""Reads a user's training files, and refuses a bad one before any model loads."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from retone.emotions import CALM, parse_emotion
from retone.errors import InputError
from retone.files.formats import open_source
from retone.files.formats.base import Row, one_column
from retone.files.formats.delimited import Delimited
from retone.files.job import Job

MAX_BYTES = 1000  # BART has 1,024 positions, and may need one for each byte


@dataclass(frozen=True)
class PairRow:
    source: str
    target: str
    from_: str | None = None
    to: str | None = None

    def to_dict(self) -> dict[str, str | None]:
        return {"source": self.source, "target": self.target, "from": self.from_, "to": self.to}


@dataclass(frozen=True)
class LabelRow:
    text: str
    emotions: tuple[str, ...]
    hostile: bool | None


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        # The readers' hint is about an option that only the commands on files have.
        cause = re.sub(r"choose one with --column(, or )?", "", str(error)).rstrip(": ")
        raise InputError(cause if str(path) in cause else f"{path}: {cause}") from None


@contextmanager
def at_row(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"row {number}: {error}") from None


def read_table(path: Path, columns: Sequence[str], encoding: str) -> list[Row]:
    job = Job(path, Path(), column=columns[0], encoding=encoding)
    source = Delimited(job) if path.suffix.lower() in (".txt", ".md") else open_source(job)
    if not (rows := [row for row in source.rows() if row.fields]):
        raise InputError("it has no rows")
    for name in columns:
        one_column(name, source.columns)
    return rows


def text_of(row: Row, column: str, *, any_length: bool = False) -> str:
    text = row.get(column)
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{column!r} holds no text")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{column!r} is not valid Unicode")
    if not any_length and len(text.encode()) > MAX_BYTES:
        raise InputError(f"{column!r} is longer than {MAX_BYTES:,} bytes: split it")
    return text.strip()


def _cell(row: Row, column: str) -> str:
    return "" if (value := row.get(column)) is None else str(value).strip().lower()


def read_pairs(path: Path, encoding: str = "utf-8") -> list[PairRow]:
    pairs = []
    with naming(path):
        for row in read_table(path, ("source", "target"), encoding):
            with at_row(row.number):
                from_, to = _cell(row, "from"), _cell(row, "to")
                pairs.append(
                    PairRow(
                        text_of(row, "source"),
                        text_of(row, "target"),
                        parse_emotion(from_) if from_ else None,
                        (CALM if to == CALM else parse_emotion(to)) if to else None,
                    )
                )
    return pairs


def read_labels(path: Path, encoding: str = "utf-8") -> list[LabelRow]:
    labelled = []
    with naming(path):
        for row in read_table(path, ("text", "label"), encoding):
            with at_row(row.number):
                # Takes "anger, fear" and a JSON or Parquet list alike.
                names = re.findall(r"[^\s,;|'\[\]]+", _cell(row, "label"))
                if not names:
                    raise InputError("'label' names no emotion")
                emotions = tuple(map(parse_emotion, names))
                labelled.append(LabelRow(text_of(row, "text"), emotions, _hostile(row)))
    return labelled


def _hostile(row: Row) -> bool | None:
    if not (cell := _cell(row, "hostile")):
        return None
    if cell in ("1", "1.0", "true", "yes"):
        return True
    if cell in ("0", "0.0", "false", "no"):
        return False
    raise InputError(f"'hostile' must be 1, 0 or empty, not {cell[:40]!r}")
