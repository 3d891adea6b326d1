"""The report on a network: its graph by tiers, its arcs, and its typical cases."""

import graphlib
from collections import defaultdict
from statistics import fmean

from ...runtimes.models.names import shortened
from ...runtimes.wording import counted
from ...templates import render
from ..building.runs import BlockRun
from ..built import BuiltBlock, Row
from .parts import Fold, Grid, Part, Picture, Story, Words, percent, share_of

_NODE_HEIGHT, _ROW, _GAP, _TOP, _LETTERS = 30, 52, 64, 44, 24


def network_story(run: BlockRun, built: BuiltBlock) -> Story:
    variables, arcs, typical = (built.rows(f"{name}.csv") for name in ("variables", "arcs", "typical"))
    finding = f"The network links {len(variables)} factors with {counted(len(arcs), 'arc')}."
    if undecided := sum(arc["directed"] != "true" for arc in arcs):
        finding += f" The data does not settle the direction of {undecided} of them."
    words = "An arrow leads from a cause to its effect. A dashed line could point either way."
    has_confidence = any(arc["confidence"] for arc in arcs)
    words += " The thicker the line, the more often it was found again in resampled data." * has_confidence
    rows = [
        [arc["tail"], arc["head"], "settled" if arc["directed"] == "true" else "open"]
        + [share_of(arc["confidence"])] * has_confidence
        for arc in sorted(arcs, key=lambda each: -float(each["confidence"] or 0))
    ]
    grid = Grid(["From", "To", "Direction", *["Confidence"] * has_confidence], rows, "arcs.csv")
    order: list[str] = list(getattr(run.block.options, "tiers", ()))
    parts: list[Part] = [Words(words), Picture(_graph(run.block.name, variables, arcs, order), is_wide=True)]
    parts.append(Fold("The arcs", [grid], counted(len(arcs), "arc")))
    if typical:
        cases = [[percent(row["probability"]), *list(row.values())[2:]] for row in typical]
        parts.append(Fold("Typical cases", [Grid(["Probability", *list(typical[0])[2:]], cases)]))
    return Story(finding, parts)


def _columns(tiers: dict[str, str], parents: dict[str, list[str]], order: list[str]) -> dict[str, int]:
    """Each tier starts to the right of the one before, and a variable to the right of its causes."""
    causes_first = list(graphlib.TopologicalSorter(parents).static_order())
    columns: dict[str, int] = {}
    for tier in dict.fromkeys([*order, *tiers.values()]):
        first = max(columns.values(), default=-1) + 1
        for name in (each for each in causes_first if tiers[each] == tier):
            columns[name] = max([first, *(columns[each] + 1 for each in parents[name] if each in columns)])
    return columns


def _graph(name: str, variables: list[Row], arcs: list[Row], order: list[str]) -> str:
    tiers = {row["variable"]: row["tier"] for row in variables}
    parents: dict[str, list[str]] = {each: [] for each in tiers}
    for arc in arcs:
        parents[arc["head"]].append(arc["tail"])
    columns, stacks = _columns(tiers, parents, order), defaultdict[int, list[str]](list)
    for each, column in columns.items():
        stacks[column].append(each)
    width = 20 + 7 * min(_LETTERS, max(map(len, tiers), default=0))
    tallest = max(map(len, stacks.values()), default=0)
    places: dict[str, tuple[float, float]] = {}
    for column, stack in sorted(stacks.items()):
        stack.sort(key=lambda each: fmean([places[p][1] for p in parents[each] if p in places] or [0]))
        # Every other column is shifted, so that a long arc passes between the boxes.
        top = _TOP + _ROW * ((tallest - len(stack)) // 2 + column % 2 / 2)
        places |= {
            each: (_GAP / 2 + column * (width + _GAP), top + row * _ROW) for row, each in enumerate(stack)
        }
    bands = [
        (tier, min(lefts) - _GAP / 2 + 6, max(lefts) - min(lefts) + width + _GAP - 12)
        for tier in dict.fromkeys(filter(None, tiers.values()))
        for lefts in [[places[each][0] for each in tiers if tiers[each] == tier]]
    ]
    return render(
        "network.svg",
        name=name,
        size=(len(stacks) * (width + _GAP), _TOP + (tallest + 0.5) * _ROW),
        box=(width, _NODE_HEIGHT),
        nodes=[(each, shortened(each, _LETTERS), *place) for each, place in places.items()],
        arcs=[
            (arc, places[arc["tail"]], places[arc["head"]], float(arc["confidence"] or 0.3)) for arc in arcs
        ],
        bands=bands,
    )
