"""The finished batches of a run, kept beside the output until that is whole."""

import hashlib
import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from retone.errors import InputError, RetoneError
from retone.files.job import Result

FORMAT = 1

log = logging.getLogger("retone")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


_NOT_GIVEN = {digest(None), digest(False), digest([])}


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def sizes(self) -> dict[int, int]:
        """How many results each finished batch has, by its number."""
        return dict(self._database.execute("SELECT number, size FROM batches"))

    def add(self, number: int, results: Sequence[Result]) -> None:
        packed = zlib.compress(json.dumps(results).encode(), level=1)
        self._database.execute(
            "INSERT OR REPLACE INTO batches VALUES (?, ?, ?)", (number, len(results), packed)
        )

    def clear(self) -> None:
        self._database.execute("DELETE FROM batches")

    def results(self) -> Iterator[Result]:
        for (packed,) in self._database.execute("SELECT results FROM batches ORDER BY number"):
            yield from json.loads(zlib.decompress(packed))


@contextmanager
def open_journal(path: Path, identity: Mapping[str, str], *, force: bool) -> Iterator[Journal]:
    """Held by one process at a time, and removed when the block ends well or with nothing done.

    `force` discards the work of a run with another identity.
    """
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            _adopt(database, path, identity, force)
            journal = Journal(database)
            try:
                yield journal
            except BaseException:
                if not journal.sizes():
                    path.unlink()
                raise
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"another retone is writing this output, and holds {path}") from None
        damaged = error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
        advice = "delete it to start again" if damaged else "make room and run the same command"
        raise RetoneError(f"cannot keep the progress in {path}: {error}; {advice}") from None
    path.unlink()


def _adopt(
    database: sqlite3.Connection, path: Path, identity: Mapping[str, str], force: bool
) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version not in (0, FORMAT):
        raise InputError(f"{path} has format {version}, and this retone reads {FORMAT}: delete it")
    database.executescript(f"""
        BEGIN;
        PRAGMA user_version = {FORMAT};
        CREATE TABLE IF NOT EXISTS identity (name TEXT PRIMARY KEY, digest TEXT);
        CREATE TABLE IF NOT EXISTS batches (number INTEGER PRIMARY KEY, size INTEGER, results BLOB);
    """)
    earlier = dict(database.execute("SELECT name, digest FROM identity"))
    if changed := _differences(earlier, identity):
        if not force and Journal(database).sizes():
            raise InputError(
                f"{path} holds an unfinished run that differs in {', '.join(changed)}: "
                "repeat that run to finish it, or add --force to start again"
            )
        Journal(database).clear()
    elif earlier.get("version") != identity.get("version"):
        log.info("The finished rows keep the results of the retone that began this run")
    database.execute("DELETE FROM identity")
    database.executemany("INSERT INTO identity VALUES (?, ?)", identity.items())
    database.execute("COMMIT")


def _differences(earlier: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Finished work outlasts an upgrade, which brings other models and further options."""
    changed = [name for name in {**earlier, **now} if earlier.get(name) != now.get(name)]
    if "version" not in changed or not earlier:
        return changed
    unused = {name for name in now.keys() - earlier.keys() if now[name] in _NOT_GIVEN}
    return [name for name in changed if name not in {"version", "models", *unused}]
