"""Puts files in place whole, and never over one that the user did not give up."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from retone.errors import InputError
from retone.files.job import Job


def check_paths(job: Job) -> None:
    if not job.input.is_file():
        raise InputError(f"{job.input} does not exist, or is not an ordinary file")
    if job.report and job.report.resolve() == job.output.resolve():
        raise InputError("--report and --output name the same file")
    for path in filter(None, (job.output, job.report)):
        if not path.parent.is_dir() or not os.access(path.resolve().parent, os.W_OK):
            raise InputError(f"cannot write {path}: its folder is missing or read-only")
        if not path.exists():
            continue
        if path.samefile(job.input):
            raise InputError(f"{path} is the input, which is never replaced: name another file")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file")
        if not job.force:
            raise InputError(f"{path} exists: name another file, or add --force to replace it")


@contextmanager
def drafted(path: Path, write: Callable[[Path], object]) -> Iterator[None]:
    """Writes a file at once, which becomes `path` if the block ends well."""
    path = path.resolve()
    # A fixed name, so that the next run clears what a killed one left.
    draft = path.with_name(f".{path.name}.retone-draft")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, draft)
        write(draft)
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        yield
        draft.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
