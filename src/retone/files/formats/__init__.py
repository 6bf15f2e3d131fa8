"""The kinds of file, told apart by their extensions. Each loads its library only when used."""

from functools import partial
from pathlib import Path

from retone.errors import InputError
from retone.files.formats import convert
from retone.files.formats.base import Source, Writer
from retone.files.formats.columns import result_columns
from retone.files.formats.delimited import Delimited
from retone.files.formats.jsonl import RESULT_FIELD, JsonLines
from retone.files.formats.plain import Plain
from retone.files.job import Job

_KINDS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".txt", ".md", ".markdown"), "text"),
    **{f".{kind}": kind for kind in ("csv", "tsv", "parquet", "xlsx")},
}


def open_source(job: Job) -> Source:
    kind = _kind(job.input)
    if job.lines and kind != "text":
        raise InputError("--lines is for .txt and .md files")
    if job.sheet and kind != "xlsx":
        raise InputError("--sheet is for .xlsx files")
    if kind == "parquet":
        from retone.files.formats.parquet import Parquet

        return Parquet(job)
    if kind == "xlsx":
        from retone.files.formats.xlsx import Workbook

        return Workbook(job)
    if kind == "text":
        return Plain(job)
    return JsonLines(job) if kind == "jsonl" else Delimited(job)


def writer_for(source: Source, job: Job) -> Writer:
    """Refuses now what could not be written after hours of work."""
    kind = _kind(job.output)
    same = kind == _kind(job.input)
    if not same and kind in ("parquet", "text"):
        raise InputError(
            f"a {job.output.suffix} output needs an input of that kind: "
            "use .jsonl, .csv, .tsv or .xlsx"
        )
    added = [RESULT_FIELD] if kind == "jsonl" else result_columns(job.detects)
    if taken := [name for name in added if name in source.columns]:
        raise InputError(f"{job.input} has a {taken[0]!r} column already: rename it first")
    if kind == "text" and not job.lines and len(job.requests) > 1:
        raise InputError("several targets do not fit in one document: use a .jsonl output")
    # Rows added to a sheet would shift the cells that its formulas and charts refer to.
    if same and not (kind == "xlsx" and len(job.requests) > 1):
        return source.write
    if kind == "xlsx":
        convert.check_fits_sheet(source, job)
        return partial(convert.write_xlsx, source.columns, job.detects)
    if kind == "jsonl":
        return convert.write_jsonl
    return partial(convert.write_csv, "," if kind == "csv" else "\t", source.columns, job.detects)


def _kind(path: Path) -> str:
    if kind := _KINDS.get(path.suffix.lower()):
        return kind
    raise InputError(f"cannot tell what kind of file {path} is: use {', '.join(_KINDS)}")
