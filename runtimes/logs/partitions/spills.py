"""Parts of a table that lie in a scratch folder, and are worked on by workers."""

import io
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import polars as pl

from ...workers import ClusterError, Workers

T = TypeVar("T")


def fresh_path(folder: Path) -> Path:
    """Each run of a task writes under a name of its own, so a second or a killed run disturbs nothing."""
    return folder / uuid.uuid4().hex


def as_parquet(frame: pl.DataFrame, group_rows: int | None = None) -> memoryview:
    """Writing a file itself, Polars would turn a full disk into an error of its own."""
    content = io.BytesIO()
    frame.write_parquet(content, compression="lz4", statistics=False, row_group_size=group_rows)
    return content.getbuffer()


def spill(frame: pl.DataFrame, folder: Path, group_rows: int | None = None) -> Path:
    path = fresh_path(folder)
    try:
        path.write_bytes(as_parquet(frame, group_rows))
    except OSError as failure:
        raise ClusterError(f"cannot write in `{folder}`: {failure.strerror}") from None
    return path


def load(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False, hive_partitioning=False).rechunk()


def load_slice(path: Path, offset: int, length: int) -> pl.DataFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False).slice(offset, length).collect()


@dataclass
class Spilled:
    """`Parts` in files. A part that loses all its rows is dropped."""

    workers: Workers
    folder: Path
    paths: list[Path]
    layout: pl.DataFrame

    def ask(self, question: Callable[[pl.DataFrame], T]) -> list[T]:
        return self.workers.map(partial(_ask, question), self.paths)

    def ask_tables(self, question: Callable[[pl.DataFrame], pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for path in self.ask(partial(_spilled_answer, question, self.folder)):
            yield load(path)
            path.unlink()

    def change(self, step: Callable[[pl.DataFrame], tuple[pl.DataFrame, T]]) -> list[T]:
        changed = self.ask(partial(_change, step, self.folder))
        for path in self.paths:
            path.unlink()
        self.paths = [path for path, _, _ in changed if path]
        self.layout = pl.DataFrame(schema=changed[0][1])
        return [answer for _, _, answer in changed]


def _ask(question: Callable[[pl.DataFrame], T], path: Path) -> T:
    return question(load(path))


def _spilled_answer(
    question: Callable[[pl.DataFrame], pl.DataFrame], folder: Path, frame: pl.DataFrame
) -> Path:
    return spill(question(frame), folder)


def _change(
    step: Callable[[pl.DataFrame], tuple[pl.DataFrame, T]], folder: Path, frame: pl.DataFrame
) -> tuple[Path | None, dict[str, pl.DataType], T]:
    frame, answer = step(frame)
    return spill(frame, folder) if frame.height else None, dict(frame.schema), answer
