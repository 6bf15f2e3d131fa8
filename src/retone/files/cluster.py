"""Answers batches on Ray Data. The files stay with the machine that runs the command."""

import logging
import os
import pickle
import socket
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import pyarrow as pa

from retone.errors import InputError, RetoneError
from retone.files.batches import Batch, answer
from retone.files.job import LOCAL_CLUSTER, Result, Run


class _Worker:
    """`run` loads its models at its first batch, and keeps them."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(self, block: Any) -> Any:
        number, batch = pickle.loads(block["pickled"][0].as_py())
        try:
            return _block((number, answer(batch, self._run)))
        except RetoneError as error:  # Ray would bury its one line in a traceback
            return _block((number, error))


def _block(content: object) -> Any:
    return pa.table({"pickled": [pickle.dumps(content)]})


def answer_on_ray(
    batches: Iterable[tuple[int, Batch]], run: Run, address: str
) -> Generator[tuple[int, list[Result]], None, None]:
    """In any order. Ray restarts a worker that dies, and gives its batches out again."""
    with _connected(address) as ray:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        blocks = [ray.put(_block(batch)) for batch in batches]
        workers = max(1, min(len(blocks), int(ray.cluster_resources().get("CPU", 0))))
        answered = ray.data.from_arrow_refs(blocks).map_batches(
            _Worker,
            fn_constructor_args=[run],
            batch_size=None,
            batch_format="pyarrow",
            num_cpus=1,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
        )
        for block in answered.iter_batches(
            batch_size=None, batch_format="pyarrow", prefetch_batches=0
        ):
            for pickled in block["pickled"].to_pylist():
                number, results = pickle.loads(pickled)
                if isinstance(results, RetoneError):
                    raise results
                yield number, results


def _check_listening(address: str) -> None:
    """Ray itself goes on trying a wrong address."""
    host, _, port = address.rpartition(":")
    if "://" in host or not port.isdecimal():
        raise InputError(f"--ray takes the head node's HOST:PORT, or auto, not {address!r}")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot reach Ray at {address}: {error}") from None


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    if address not in (LOCAL_CLUSTER, "auto"):
        _check_listening(address)
    # Ray reads these on import, and its processes inherit them.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    if address == LOCAL_CLUSTER:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # loopback only, on Linux too
    try:
        import ray
        import ray.data
    except ModuleNotFoundError:
        raise RetoneError(
            '--ray needs the ray extra: run `pip install ".[ray]"` in retone\'s folder'
        ) from None
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        if address == LOCAL_CLUSTER:
            # Even with the dashboard and statistics off, Ray's API server asks the clouds'
            # metadata addresses where it runs; so does its search for TPUs. Neither is needed.
            with patch("ray._private.node.Node.start_api_server"):
                ray.init(address, include_dashboard=False, resources={"TPU": 0}, **quiet)
        else:
            ray.init(address, **quiet)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"cannot reach Ray at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()
