"""Turns a command's options into a job on a file, and runs it."""

import sys
from collections.abc import Sequence
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

from typer import Context, Exit

from retone.emotions import NEUTRAL
from retone.errors import InputError
from retone.files.job import LOCAL_CLUSTER, Job, Request, Run
from retone.graph import Graph
from retone.pipeline.api import SHIPPED

_FILE_OPTIONS = {field.name for field in fields(Job)} - {"detects", "requests", "settings"}


def ran_on_file(context: Context, run: Run, requests: Sequence[Request] = (Request(),)) -> bool:
    """False when the command was given one text. The file options are read from `context`."""
    options = dict(context.params)
    options["input"] = options.pop("input_file")
    defaults = Job(Path(), Path())
    given: dict[str, Any] = {
        name: Path(value) if name in ("input", "output", "report") else value
        for name in _FILE_OPTIONS & options.keys()
        if (value := options.pop(name)) not in (None, getattr(defaults, name))
    }
    if not given:
        return False
    if options.pop("text") is not None or not {"input", "output"} <= given.keys():
        raise InputError("for a file, give both --input and --output, and no TEXT")

    from retone.files.formats.plain import UnfinishedDocumentError
    from retone.files.process import process_file

    detects = context.command.name == "detect"
    job = Job(detects=detects, requests=requests, settings=_settings(options), **given)
    run([], Request(NEUTRAL))  # checks the options, and loads no model
    try:
        print(process_file(job, run), file=sys.stderr)
    except UnfinishedDocumentError as error:
        print(f"retone: {error}", file=sys.stderr)
        raise Exit(1) from None
    return True


def _settings(options: dict[str, Any]) -> dict[str, object]:
    """Every other option counts, and so does what the models and the graph file hold."""
    own = filter(None, (options.get("model"), options.get("detector")))
    folders = [*sorted(SHIPPED.iterdir()), *map(Path, own)]
    manifests = [path.read_bytes() for folder in folders for path in folder.glob("retone.json")]
    for name in ("vectors", "lexicon"):
        if path := options.get(name):
            from retone.models.folder import sha256

            options[name] = sha256(Path(path))
    named = {f"--{name.strip('_').replace('_', '-')}": value for name, value in options.items()}
    return named | {
        "--json": None,
        "--graph": Graph.load(options.get("graph", "default")).to_dict(),
        "version": version("retone"),
        "models": manifests,
    }


def with_ray_address(arguments: Sequence[str]) -> list[str]:
    """Typer has no option whose value may be left out, so a bare `--ray` gets its value here."""
    filled = list(arguments)
    for index, (argument, following) in enumerate(zip(filled, [*filled[1:], "-"], strict=False)):
        if argument == "--":
            break
        if argument == "--ray" and following.startswith("-"):
            filled[index] = f"--ray={LOCAL_CLUSTER}"
    return filled
