"""Mines a process from a log, and scores it."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import DataError, LimitError, ModelError
from ..logs import Cases
from ..models.base import Auto
from ..models.nets import Net
from ..models.process_options import (
    Alpha,
    AlphaPlus,
    DirectlyFollows,
    Inductive,
    ProcessMetrics,
    ProcessOptions,
)
from ..models.processes import ProcessModel
from ..models.soundness import find_flaw
from ..models.trees import net_of
from ..results import Result
from ..storage import store
from ..wording import counted, listing
from .alpha_plus import alpha_plus_net
from .auto import best_net
from .classic_miners import mine_with_pm4py
from .directly_follows import directly_follows_net, oddest_first, without_first
from .inductive import InductiveMiner
from .overlaps import overlapping_pairs
from .quality import PrefixTree
from .replay import replay_log

MAX_ACTIVITIES = 2000
# The alpha miners take time that doubles with each activity, in the worst case.
MAX_ALPHA_ACTIVITIES = 100


@dataclass(frozen=True, kw_only=True, eq=False)
class Process(Result):
    model: ProcessModel

    def save(self, folder: Path) -> None:
        store(folder, "process", self.model)


def process_of(result: Result, option: str | None = None) -> ProcessModel:
    """The model of a `process` block, or of a `decisions` block that has a process."""
    if not isinstance(model := getattr(result, "model", None), ProcessModel):
        raise ModelError(
            "this is a single table, not a process", "name a block that has a flow", option=option
        )
    return model


def discover_process(log: Cases, options: ProcessOptions | None = None) -> Process:
    net, notes = _mine(log.training, options or ProcessOptions())
    if absent := [name for name in log.activities if name not in net.activities]:
        notes.append(f"the model has no step for {listing(absent, most=8)}")
    if flaw := find_flaw(net):
        notes.append(f"the net is not sound: {flaw}")
    variants = log.scoring.variants
    quality = PrefixTree(variants).quality_of(net)
    metrics = ProcessMetrics(
        fitness=replay_log(net, variants).tokens.fitness,
        fitting_cases=quality.fitting_cases,
        precision=quality.precision,
        sound=flaw is None,
        transitions=len(net.transitions),
    )
    return Process(
        metrics=metrics,
        notes=tuple(notes),
        scored_on_training=not log.has_holdout,
        model=ProcessModel(net=net),
    )


def _mine(log: Cases, options: ProcessOptions) -> tuple[Net, list[str]]:
    variants, miner = log.variants, options.miner
    if len(variants.activities) > MAX_ACTIVITIES:
        message = (
            f"the log has {len(variants.activities):,} activities, and a process may have {MAX_ACTIVITIES:,}"
        )
        raise LimitError(message, "check the log's `activity` column")
    # An open case's last event is not an end, so models are mined from finished cases.
    traces = {
        t: count
        for t, over, count in zip(variants.traces, variants.finished, variants.counts, strict=True)
        if over
    }
    if not traces:
        raise DataError(
            f"none of the {counted(log.case_count, 'training case')} is finished",
            "set `finished` in the log",
        )
    match miner:
        case Auto():
            net, how = best_net(traces, variants, overlapping_pairs(log))
            return net, [f"`auto` chose {how}"]
        case Inductive():
            return net_of(
                InductiveMiner(variants.activities, miner.noise, overlapping_pairs(log)).mine(traces)
            ), []
        case DirectlyFollows():
            return directly_follows_net(
                without_first(traces, oddest_first(traces), miner.noise), variants.activities
            ), []
        case Alpha() | AlphaPlus() if len(variants.activities) > MAX_ALPHA_ACTIVITIES:
            message = f"`{miner.kind}` takes at most {MAX_ALPHA_ACTIVITIES} activities"
            raise ModelError(message, "use `miner: auto`", option="miner")
        case AlphaPlus():
            return alpha_plus_net(traces, variants.activities), []
        case _:
            return mine_with_pm4py(miner.kind, traces, variants.activities), []
