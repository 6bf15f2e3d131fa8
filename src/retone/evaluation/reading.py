"""The blind reading: a sheet that hides which system wrote what, and the marks given on it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from retone.emotions import CALM
from retone.errors import InputError
from retone.evaluation.runs import Row


def key(row: Row) -> str:
    """Names a rewrite by its content, so that marks hold for any run that repeats it."""
    content = "\n".join((row["source"], row["to"] or CALM, row["rewrite"]))
    return hashlib.sha256(content.encode()).hexdigest()[:7]


def sheet(rows: Iterable[Row], marks: Mapping[str, str]) -> str:
    """Each message with its unmarked rewrites below it, in the random order of their keys."""
    messages: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for row in rows:
        if row["status"] == "rewritten" and key(row) not in marks:
            messages[row["to"] or CALM, row["source"]][key(row)] = row["rewrite"]
    return "\n".join(
        f"# to {target} | {_one_line(source)}\n"
        + "".join(f"{name} | {_one_line(text)}\n" for name, text in sorted(rewrites.items()))
        for (target, source), rewrites in messages.items()
    )


def _one_line(text: str) -> str:
    return " ⏎ ".join(text.splitlines())


def read_marks(path: Path) -> dict[str, str]:
    """Lines such as `3fa81c2 101`: a key, then emotion, meaning and natural."""
    marks = {}
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if found := re.fullmatch(r"\s*([0-9a-f]{7})\s+([01]{3})\s*", line):
            marks[found[1]] = found[2]
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected a key and three marks of 0 or 1")
    return marks
