"""What the function behind every block returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .models.base import Metrics


@dataclass(frozen=True)
class Lint:
    """Something legal but suspect. `option` names the option that it is about, if one."""

    kind: Literal["hindsight", "holdout", "few_samples"]
    message: str
    hint: str | None = None
    option: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    metrics: Metrics
    # What was left out or assumed, and why, as sentences for the console and the report.
    notes: tuple[str, ...] = ()
    warnings: tuple[Lint, ...] = ()
    scored_on_training: bool = False

    def save(self, folder: Path) -> None:
        """Writes the files that the block always has, whatever is exported. By default there are none."""

    def names(self) -> dict[str, list[str]]:
        """For data, the names that later blocks may mention, under "column" and "activity"."""
        return {}
