"""The report on patterns."""

import re
from collections import defaultdict
from itertools import islice

from ...runtimes.wording import counted
from ..building.runs import BlockRun
from ..built import BuiltBlock, Row
from .parts import Fold, Part, Story, Words, percent

_MAX_SHOWN, _MAX_DEPTH = 300, 12


def patterns_story(run: BlockRun, built: BuiltBlock) -> Story:
    count, noun = int(run.metrics["concepts"] or 0), "row" if run.block.form == "dataset" else "case"
    finding = f"{counted(count, 'stable pattern')} {'was' if count == 1 else 'were'} found."
    if not run.scored_on_training and run.metrics["confirmed"] is not None:
        finding += f" {percent(run.metrics['confirmed'])} of them also occur in held-out {noun}s."
    concepts = {row["id"]: row for row in islice(built.each_row("concepts.csv"), _MAX_SHOWN)}
    below: defaultdict[str | None, list[Row]] = defaultdict(list)
    for row in concepts.values():
        below[next((each for each in re.findall(r"\d+", row["parents"]) if each in concepts), None)].append(
            row
        )

    def folds(parent: str | None, depth: int) -> list[Part]:
        found: list[Part] = []
        for row in below[parent]:
            inside = folds(row["id"], depth + 1)
            nested, after = (inside, []) if depth < _MAX_DEPTH else ([], inside)
            found += [
                Fold(row["pattern"] or f"Any {noun}", nested, _figures(row, noun), is_open=count <= 40),
                *after,
            ]
        return found

    words = (
        "Each pattern holds those that are more specific. A pattern's margin is how many "
        f"{noun}s would have to go before it gave way to a more specific one: "
        "the larger, the likelier it is to recur."
    )
    more = f" These are the first {_MAX_SHOWN} of concepts.csv." * (count > _MAX_SHOWN)
    return Story(finding, [Words(words + more), *folds(None, 0)])


def _figures(row: Row, noun: str) -> str:
    figures = f"{counted(int(row['support']), noun)}, margin {row['delta']}"
    return figures + (f", contrast holds for {percent(row['contrast'])}" if row.get("contrast") else "")
