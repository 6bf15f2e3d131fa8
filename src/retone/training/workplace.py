"""An output folder belongs to one run: the same command may go on in it, and no other."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from retone.errors import InputError

FORMAT = 1
RECORD = "run.json"


def is_first_process() -> bool:
    """`torchrun` starts a process for each GPU, and one of them writes."""
    return os.environ.get("RANK", "0") == "0"


def check_unfinished(folder: Path) -> None:
    if (folder / "retone.json").exists():
        raise InputError(f"{folder} already holds a model: name another folder")


def claim(folder: Path, settings: Mapping[str, object]) -> None:
    """`settings` is all that decides the result, and is recorded in the folder."""
    check_unfinished(folder)
    if not is_first_process():
        return
    record = folder / RECORD
    wanted = json.dumps({"format": FORMAT, **settings}, indent=2, default=str) + "\n"
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        record.write_text(wanted, encoding="utf-8")
        return
    try:
        earlier = dict(json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        raise InputError(f"{folder} holds other files: name a new folder") from None
    if changed := [key for key, value in json.loads(wanted).items() if earlier.get(key) != value]:
        raise InputError(
            f"{folder} holds a run that differs in {', '.join(changed)}: "
            "repeat that run's command, or name a new folder"
        )
