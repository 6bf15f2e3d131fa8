"""A result as the `retone_*` cells of a table."""

import json
import re
from functools import cache

from retone.emotions import EMOTIONS
from retone.errors import InputError
from retone.files.job import Result

SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL = 1_048_576, 16_384, 32_767

_OUTCOME = ("status", "reason_code", "reason")
_DETECTED = ("emotion", "labels", *_OUTCOME, "flags", "intensity")
_REWRITTEN = (
    *("text", *_OUTCOME, "draft", "source_emotion", "target_emotion", "emotion"),
    *("flags", "alternatives"),
)
_REWRITE_SCORES = ("emotion", "similarity", "fluency", "intensity")
_FORMULA = re.compile(r"""[\s"]*[=+\-@]""")


def _names(detects: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return (_DETECTED, EMOTIONS) if detects else (_REWRITTEN, _REWRITE_SCORES)


@cache
def result_columns(detects: bool) -> dict[str, type]:
    fields, scores = _names(detects)
    return {f"retone_{name}": float if name == "intensity" else str for name in fields} | {
        f"retone_score_{name}": float for name in scores
    }


def result_cells(result: Result, detects: bool) -> list[str | float | None]:
    fields, scores = _names(detects)
    flat = result | {name: " ".join(result.get(name, ())) or None for name in ("labels", "flags")}
    others = [other["text"] for other in result.get("alternatives", ())]
    flat["alternatives"] = json.dumps(others, ensure_ascii=False) if others else None
    return [*(flat[name] for name in fields), *map((result["scores"] or {}).get, scores)]


def inert(cell: object) -> object:
    """CSV has no types, so only an apostrophe keeps a spreadsheet from running a text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def check_sheet_cell(cell: object, row: int) -> None:
    if isinstance(cell, str) and len(cell) > SHEET_CELL:
        raise InputError(
            f"row {row} has a text longer than the {SHEET_CELL:,} characters of a sheet's cell: "
            "use a .csv or .jsonl output"
        )
