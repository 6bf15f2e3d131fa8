"""Parquet. The input's columns go to the output as Arrow arrays, with their types and metadata."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from retone.errors import InputError
from retone.files.formats.base import Answered, Row, check_columns
from retone.files.formats.columns import result_cells, result_columns
from retone.files.job import Job

_ROWS_AT_ONCE = 4096


class _Fields(Mapping[str, Any]):
    """Converts only the cells that are asked for, since others may be large."""

    def __init__(self, arrays: Mapping[str, Any], index: int) -> None:
        self._arrays, self._index = arrays, index

    def __getitem__(self, name: str) -> Any:
        return self._arrays[name][self._index].as_py()

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


class Parquet:
    def __init__(self, job: Job) -> None:
        self._job = job
        with self._opened() as file:
            self._schema = file.schema_arrow
        self.columns = self._schema.names
        check_columns(job, self.columns)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with pq.ParquetFile(self._job.input, buffer_size=2**20, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"cannot read {self._job.input} as Parquet: {error}") from None

    def rows(self) -> Iterator[Row]:
        before = 0
        with self._opened() as file:
            for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                arrays = dict(zip(self.columns, batch.columns, strict=True))
                for index in range(len(batch)):
                    yield Row(before + index + 1, _Fields(arrays, index), (batch, index))
                before += len(batch)

    def write(self, path: Path, answered: Iterable[Answered]) -> None:
        detects = self._job.detects
        added = [
            pa.field(name, pa.float64() if kind is float else pa.string())
            for name, kind in result_columns(detects).items()
        ]
        schema = pa.schema([*self._schema, *added], self._schema.metadata)
        with pq.ParquetWriter(path, schema) as writer:
            for _, group in groupby(answered, lambda pair: pair[0].number - pair[0].raw[1]):
                indices, cells = [], []
                for row, results in group:
                    batch, index = row.raw
                    indices += [index] * len(results)
                    cells += [result_cells(result, detects) for result in results]
                kept = batch if len(indices) == len(batch) else batch.take(indices)
                arrays = [*kept.columns, *map(list, zip(*cells, strict=True))]
                writer.write_batch(pa.record_batch(arrays, schema=schema))
