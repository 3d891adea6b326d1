"""What a build knows of a block, whether it ran now or earlier."""

from dataclasses import asdict, dataclass
from typing import Any

from ...runtimes.models.base import Scalar
from ...runtimes.results import Lint, Result
from ..diagnostics import Code, Diagnostic
from ..ir import Block

FIRST_BUILD = "first build"
_CODES = {"hindsight": Code.HINDSIGHT, "holdout": Code.UNLIKE_HOLDOUT, "few_samples": Code.FEW_SAMPLES}


@dataclass(frozen=True)
class BlockRun:
    block: Block
    metrics: dict[str, Scalar]
    notes: tuple[str, ...]
    lints: tuple[Lint, ...]
    scored_on_training: bool
    # Why it ran, or None if an earlier build's result was used.
    reason: str | None

    @classmethod
    def of(cls, block: Block, result: Result, reason: str) -> "BlockRun":
        return cls(
            block, result.metrics.values(), result.notes, result.warnings, result.scored_on_training, reason
        )

    @classmethod
    def from_facts(cls, block: Block, facts: dict[str, Any]) -> "BlockRun":
        lints = tuple(Lint(**each) for each in facts["lints"])
        return cls(block, facts["metrics"], tuple(facts["notes"]), lints, facts["scored_on_training"], None)

    def facts(self) -> dict[str, Any]:
        return {
            "metrics": self.metrics,
            "notes": self.notes,
            "lints": list(map(asdict, self.lints)),
            "scored_on_training": self.scored_on_training,
        }

    @property
    def is_first(self) -> bool:
        return self.reason == FIRST_BUILD

    @property
    def warnings(self) -> list[Diagnostic]:
        return [
            Diagnostic(_CODES[each.kind], self.block.span_of(each.option), each.message, each.hint)
            for each in self.lints
        ]
