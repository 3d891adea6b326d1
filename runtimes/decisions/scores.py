"""The metrics of mined rules."""

from collections.abc import Mapping, Sequence

import polars as pl

from ..models.process_options import DecisionMetrics
from ..models.tables import Table


def counts_of(tables: Sequence[Table]) -> dict[str, int]:
    rules = sum(len(table.numbers) for table in tables)
    return {"tables": len(tables), "rules": rules}


def metrics_of(tables: Sequence[Table], scored: pl.DataFrame, rivals: Mapping[str, int]) -> DecisionMetrics:
    """`scored` has `samples`, whether their rule `is_right` and `automated`, and if their branch `is_usual`.

    `is_right` is null under a written rule that names no branch. `rivals` holds how many each got right.
    """

    def samples(*conditions: str | pl.Expr) -> int:
        return int(scored.filter(True, *conditions)["samples"].sum())

    is_advised = pl.col("is_right").is_not_null()
    advised = samples(is_advised)
    shares = {
        "accuracy": _share(samples("is_right"), advised),
        "baseline": _share(samples(is_advised, "is_usual"), advised),
        "automated": _share(samples("automated"), samples()),
        "automated_accuracy": _share(samples("automated", "is_right"), samples("automated")),
        **{f"{name}_accuracy": _share(right, advised) for name, right in rivals.items()},
    }
    return DecisionMetrics.model_validate(counts_of(tables) | shares)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
