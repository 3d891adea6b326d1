"""Holds `expect` lines against the metrics."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ..runtimes.models.base import Scalar
from ..runtimes.models.evaluation import evaluate
from ..runtimes.models.expressions import Expression, columns_of
from ..runtimes.results import Result
from ..runtimes.writing import write_json

MetricValues = dict[str, dict[str, Scalar]]


@dataclass(frozen=True)
class Verdict:
    text: str
    holds: bool
    # The metrics that the line looks at.
    values: dict[str, Scalar]

    @property
    def evidence(self) -> str:
        return ", ".join(f"{name} is {show_metric(value, digits=6)}" for name, value in self.values.items())


def metrics_of(results: Mapping[str, Result]) -> MetricValues:
    return {name: result.metrics.values() for name, result in results.items()}


def judge(text: str, condition: Expression, metrics: MetricValues) -> Verdict:
    """A line that depends on a null metric does not hold."""
    flat = {f"{block}.{name}": value for block, values in metrics.items() for name, value in values.items()}
    values = {name: flat.get(name) for name in columns_of(condition)}
    return Verdict(text, evaluate(condition, values) is True, values)


def show_metric(value: Scalar, digits: int = 4) -> str:
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, float):
        return f"{value:.{digits}g}" if abs(value) < 1000 else f"{value:,.1f}"
    return f"{value:,}" if isinstance(value, int) else value


def finish(results: Mapping[str, Result], expectations: Mapping[str, Any], out: Path) -> int:
    """The last step of a `pipeline.py`: writes the metrics, and gives the exit status."""
    metrics = metrics_of(results)
    write_json(out / "metrics.json", metrics)
    reader = TypeAdapter[Expression](Expression)
    verdicts = [judge(text, reader.validate_python(tree), metrics) for text, tree in expectations.items()]
    failed = [verdict for verdict in verdicts if not verdict.holds]
    for verdict in failed:
        print(f"expected {verdict.text}, but {verdict.evidence}", file=sys.stderr)
    return 1 if failed else 0
