"""Compares two output folders, block by block."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ...runtimes.errors import ModelError
from ...runtimes.models.base import Scalar
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import TableChain
from ...runtimes.storage import MODEL_FILE, require_known_format
from ..built import BuiltBlock
from ..expectations import MetricValues, show_metric
from .flows import flow_changes
from .rules import chain_changes, routing_changes


@dataclass(frozen=True)
class BlockChanges:
    title: str
    sentences: list[str]
    # Each metric that moved, with its values before and after.
    metrics: list[tuple[str, str, str]]


@dataclass(frozen=True)
class _Output:
    folder: Path
    kinds: dict[str, str]
    metrics: MetricValues
    holds: dict[str, bool]
    # The data files' hashes, by name: two checkouts have them in different folders.
    inputs: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> "_Output":
        try:
            manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_bytes())
            require_known_format(manifest["format"], folder)
            metrics = json.loads((folder / "metrics.json").read_bytes())
            inputs = {PurePosixPath(path).name: found for path, found in manifest["inputs"].items()}
            return cls(
                folder,
                manifest["blocks"],
                {name: dict(metrics[name]) for name in manifest["blocks"]},
                {each["expect"]: each["holds"] for each in manifest["expectations"]},
                {name: found for name, found in inputs.items() if not name.endswith(".loom")},
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            hint = "name a folder that `caseloom build` wrote"
            raise ModelError(f"`{folder}` does not hold a whole build", hint) from None


def diff_builds(first: str | Path, second: str | Path) -> list[BlockChanges]:
    old, new = _Output.read(Path(first)), _Output.read(Path(second))
    found = [BlockChanges("build", list(_build_changes(old, new)), [])]
    for name, kind in new.kinds.items():
        if old.kinds.get(name) == kind:
            sentences = list(_model_changes(BuiltBlock(old.folder / name), BuiltBlock(new.folder / name)))
            moved = list(_moved(old.metrics[name], new.metrics[name]))
            found.append(BlockChanges(f"{kind} {name}", sentences, moved))
    return [each for each in found if each.sentences or each.metrics]


def _build_changes(old: _Output, new: _Output) -> Iterator[str]:
    for text, holds in new.holds.items():
        if holds != old.holds.get(text, True):
            yield f"expect {text} {'holds again' if holds else 'now fails'}"
    yield from (f"expect {text} is gone" for text in old.holds if text not in new.holds)
    yield from (f"{kind} {name} is new" for name, kind in new.kinds.items() if old.kinds.get(name) != kind)
    yield from (f"{kind} {name} is gone" for name, kind in old.kinds.items() if new.kinds.get(name) != kind)
    for name, found in new.inputs.items():
        if old.inputs.get(name) != found:
            yield f"the file {name} {'changed' if name in old.inputs else 'is now read'}"


def _moved(old: dict[str, Scalar], new: dict[str, Scalar]) -> Iterator[tuple[str, str, str]]:
    for name in {**new, **old}:
        before, after = (show_metric(each[name]) if name in each else "absent" for each in (old, new))
        if before != after:
            yield name, before, after


def _model_changes(old: BuiltBlock, new: BuiltBlock) -> Iterator[str]:
    match old.model, new.model:
        case ProcessModel() as before, ProcessModel() as after:
            yield from flow_changes(before.net, after.net)
            yield from routing_changes(before, after)
        case TableChain() as before, TableChain() as after:
            yield from chain_changes(before, after)
        case _:
            found = [*_arc_changes(old, new), *_pattern_changes(old, new)]
            yield from found or ["the fitted model changed"] * (_stored(old) != _stored(new))


def _stored(block: BuiltBlock) -> list[bytes]:
    return [path.read_bytes() for path in block.folder.glob(MODEL_FILE)]


def _arc_changes(old: BuiltBlock, new: BuiltBlock) -> Iterator[str]:
    before, after = (
        {(r["tail"], r["head"]): r["directed"] for r in each.rows("arcs.csv")} for each in (old, new)
    )
    for (tail, head), directed in after.items():
        if (tail, head) not in before and (head, tail) not in before:
            yield f"new arc {tail} -> {head}"
        elif (head, tail) in before and "true" in (directed, before[head, tail]):
            yield f"the arc {head} -> {tail} turned round"
        elif before.get((tail, head), directed) != directed:
            when = "now" if directed == "true" else "no longer"
            yield f"the direction of {tail} -> {head} is {when} settled"
    yield from (
        f"the arc {a} -> {b} is gone" for a, b in before if (a, b) not in after and (b, a) not in after
    )


def _pattern_changes(old: BuiltBlock, new: BuiltBlock) -> Iterator[str]:
    before, after = (
        dict.fromkeys(row["pattern"] for row in each.each_row("concepts.csv")) for each in (old, new)
    )
    yield from (f"new pattern: {each}" for each in after if each not in before)
    yield from (f"pattern gone: {each}" for each in before if each not in after)
