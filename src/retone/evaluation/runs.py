"""Runs a system over a file of messages and targets."""

import json
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from retone.emotions import parse_emotion
from retone.errors import InputError
from retone.pipeline.api import Retone
from retone.training.corpus import source_text

Row = dict[str, Any]
# Takes a message and a target (none to soften); gives a status and the text, if there is one.
System = Callable[[str, str | None], tuple[str, str | None]]


def read_rows(path: Path) -> list[Row]:
    try:
        return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    except ValueError as error:
        raise InputError(f"{path} is not JSON Lines: {error}") from None


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8")


def product(tone: Retone) -> System:
    def system(text: str, to: str | None) -> tuple[str, str | None]:
        result = tone.rewrite(text, to) if to else tone.soften(text)
        return result.status, result.text

    return system


def read_items(path: Path, data: Path) -> list[Row]:
    """Each row has `text` or a message's `id`, and `to` unless it is to be softened."""
    try:
        return [
            {
                **row,
                "source": source_text(row, data),
                "to": row.get("to") and parse_emotion(row["to"]),
            }
            for row in read_rows(path)
        ]
    except KeyError as error:
        raise InputError(f"{path} has a row with no text and no known id: {error}") from None


def run(system: System, items: list[Row]) -> list[Row]:
    system("This damn thing is broken.", None)  # loads the models
    rows, console = [], Console(stderr=True)
    for item in track(items, console=console, disable=not console.is_terminal):
        start = time.perf_counter()
        status, text = system(item["source"], item["to"])
        seconds = round(time.perf_counter() - start, 4)
        rows.append({**item, "status": status, "rewrite": text, "seconds": seconds})
    return rows


def judged(rows: list[Row], folder: Path) -> list[Row]:
    """Adds the judge's top label of each returned text. A refusal gets none, and so is a miss."""
    from retone.training.classifier import Classifier

    judge = Classifier.load(folder, "judge")
    best = judge.scores([row["rewrite"] or "" for row in rows]).argmax(axis=1)
    return [
        {**row, "judged": judge.manifest.outputs[index] if row["rewrite"] else None}
        for row, index in zip(rows, best, strict=True)
    ]
