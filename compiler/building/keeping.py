"""Stores the results that are slow to make and that other blocks or exports start from."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from ...runtimes.decisions import DecisionModel, Decisions
from ...runtimes.logs import Dataset, Log
from ...runtimes.logs.snapshots import read_snapshot, write_snapshot
from ...runtimes.models.processes import ProcessModel
from ...runtimes.nets import Process
from ...runtimes.results import Result


def keep(result: Result, folder: Path) -> None:
    """Writes nothing for any other result, which is made again when it is needed."""
    if isinstance(result, Log | Dataset):
        write_snapshot(result, folder / "data")
    elif isinstance(result, Decisions):
        (folder / "decisions.json").write_text(result.stored.model_dump_json(), encoding="utf-8")
        write_snapshot(result.scored, folder / "scored")
        for name, rows in result.reports.items():
            rows.write_parquet(folder / f"{name}.parquet")
    elif type(result) is Process:
        (folder / "process.json").write_text(result.model.model_dump_json(), encoding="utf-8")


def restore(folder: Path, common: dict[str, Any]) -> Result | None:
    """`common` has the fields that every result has."""
    if (folder / "data").is_dir():
        return read_snapshot(folder / "data")
    if (path := folder / "decisions.json").is_file():
        stored, scored = (
            DecisionModel.model_validate(json.loads(path.read_bytes())),
            read_snapshot(folder / "scored"),
        )
        assert isinstance(scored, Log)
        reports = {each.stem: pl.read_parquet(each) for each in folder.glob("*.parquet")}
        return Decisions(**common, model=stored.process, stored=stored, scored=scored, reports=reports)
    if (path := folder / "process.json").is_file():
        return Process(**common, model=ProcessModel.model_validate(json.loads(path.read_bytes())))
    return None
