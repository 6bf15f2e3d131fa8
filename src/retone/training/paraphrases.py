"""Reads paraphrase corpora in their published formats, and any file of two columns."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from retone.errors import InputError
from retone.files.formats.base import BOM, read_lines
from retone.files.job import Job
from retone.training.tables import at_row, naming, read_table, text_of

PWI_THRESHOLD = 0.825

# The columns of the two texts, and of whether they are paraphrases.
_HEADERS = (
    ("sentence1", "sentence2", "label"),  # PAWS
    ("#1 String", "#2 String", "Quality"),  # MRPC
    ("question1", "question2", "is_duplicate"),  # Quora
    ("sentence1", "sentence2", "is_duplicate"),
)
_VOTES = re.compile(r"\((\d+), ?([1-9]\d*)\)")
_SCORE = re.compile(r"[01](\.\d*)?|\d(\.\d*)?e-\d+")
_TOKENISED = ("a.toks", "b.toks", "sim.txt")


@dataclass(frozen=True)
class Paraphrase:
    source: str
    target: str
    accepted: bool = True  # whether the corpus holds it to be one


def read_paraphrases(
    path: Path, pwi: float = PWI_THRESHOLD, encoding: str = "utf-8"
) -> list[Paraphrase]:
    with naming(path):
        rows = _tokenised(path, encoding) if path.is_dir() else _of_file(path, pwi, encoding)
        try:
            found = [Paraphrase(" ".join(a.split()), " ".join(b.split()), ok) for a, b, ok in rows]
        except csv.Error as error:
            raise InputError(f"a quote is not closed or not doubled ({error})") from None
        if not found:
            raise InputError("it has no pairs")
    return found


def _lines(path: Path, encoding: str) -> Iterator[str]:
    lines = read_lines(Job(path, Path(), encoding=encoding))
    return (line.removeprefix(BOM).rstrip("\r\n") for line in lines)


def _of_file(path: Path, pwi: float, encoding: str) -> Iterator[tuple[str, str, bool]]:
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        first = next(_lines(path, encoding), "")
        cells = first.split("\t") if "\t" in first else next(csv.reader([first]))
        for source, target, verdict in _HEADERS:
            if {source, target, verdict} <= set(cells):
                for row in read_table(path, (source, target, verdict), encoding):
                    with at_row(row.number):
                        yield row.get(source), row.get(target), _is_one(row.get(verdict))
                return
        if "source" not in (cell.strip().lower() for cell in cells):
            yield from _headless(path, "\t" in first, len(cells), pwi, encoding)
            return
    for row in read_table(path, ("source", "target"), encoding):
        with at_row(row.number):
            yield text_of(row, "source"), text_of(row, "target"), True


def _headless(
    path: Path, tabbed: bool, width: int, pwi: float, encoding: str
) -> Iterator[tuple[str, str, bool]]:
    lines = _lines(path, encoding)
    rows = (
        (line.split("\t") for line in lines)
        if tabbed
        else csv.reader((f"{line}\n" for line in lines), strict=True)
    )
    for number, cells in enumerate(rows, 1):
        if not any(map(str.strip, cells)):
            continue
        with at_row(number):
            match cells:
                case [source, target] if width == 2:
                    yield source, target, True
                case [source, target, votes, *_] if found := _VOTES.fullmatch(votes.strip()):
                    yield source, target, 2 * int(found[1]) > int(found[2])
                case [score, source, target] if width == 3 and _SCORE.fullmatch(score):
                    yield source, target, float(score) >= pwi
                case _:
                    raise InputError(
                        "expected two columns, columns named source and target, "
                        "or a row of PAWS, MRPC, Quora or the Twitter URL corpus"
                    )


def _tokenised(folder: Path, encoding: str) -> Iterator[tuple[str, str, bool]]:
    """The Twitter URL corpus as three parallel files, with the vote already taken."""
    if not all((folder / name).is_file() for name in _TOKENISED):
        raise InputError(f"a folder must hold {', '.join(_TOKENISED)}")
    columns = [list(_lines(folder / name, encoding)) for name in _TOKENISED]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"{', '.join(_TOKENISED)} differ in their number of lines")
    for number, (source, target, verdict) in enumerate(zip(*columns, strict=True), 1):
        with at_row(number):
            yield source, target, _is_one(verdict)


def _is_one(cell: str) -> bool:
    if cell.strip() not in ("0", "1", "0.0", "1.0"):
        raise InputError(f"expected a label of 0 or 1, not {cell[:40]!r}")
    return float(cell) == 1
