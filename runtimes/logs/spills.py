"""Parts of a table that lie in a scratch folder, and are worked on by workers."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from ..errors import UserError
from ..workers import Workers

Item = TypeVar("Item")
T = TypeVar("T")


def fresh_path(folder: Path) -> Path:
    """Each run of a task writes under a name of its own, so a second or a killed run disturbs nothing."""
    return folder / uuid.uuid4().hex


def spill(frame: pl.DataFrame, folder: Path, group_rows: int | None = None) -> Path:
    path = fresh_path(folder)
    with path.open("wb") as file:
        frame.write_parquet(file, compression="lz4", statistics=False, row_group_size=group_rows)
    return path


def load(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False, hive_partitioning=False).rechunk()


@dataclass(frozen=True)
class _Failure:
    """An error as plain data: pickle cannot rebuild an exception that has its own constructor."""

    kind: type[UserError]
    attributes: dict[str, Any]


def run(workers: Workers, function: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    """If several items fail, it raises the first one's error, whichever worker was quickest."""
    answers: list[T] = []
    for answer in workers.map(partial(_attempt, function), items):
        if isinstance(answer, _Failure):
            error = answer.kind.__new__(answer.kind, answer.attributes["message"])
            vars(error).update(answer.attributes)
            raise error
        answers.append(answer)
    return answers


def _attempt(function: Callable[[Item], T], item: Item) -> T | _Failure:
    try:
        return function(item)
    except UserError as error:
        return _Failure(type(error), vars(error))


@dataclass
class Spilled:
    """`Parts` in files. A part that loses all its rows is dropped."""

    workers: Workers
    folder: Path
    paths: list[Path]
    layout: pl.DataFrame

    def ask(self, question: Callable[[pl.DataFrame], T]) -> list[T]:
        return run(self.workers, partial(_ask, question), self.paths)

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
