"""Warns of data from which rules can be learned, but should not be trusted."""

from collections.abc import Mapping

from ..models.expressions import Expression, with_sources
from ..models.tables import Table
from ..results import Lint
from .tabulation import MIN_AUTOMATED_SAMPLES

_NAMED = 3


def few_samples(taken: Mapping[str, int]) -> Lint | None:
    """Takes each branch, in words, with its training samples."""
    few = sorted((count, name) for name, count in taken.items() if count < MIN_AUTOMATED_SAMPLES)
    if not few:
        return None
    named = ", ".join(f"{name} ({count})" for count, name in few[:_NAMED])
    more = f" and {len(few) - _NAMED} more" if len(few) > _NAMED else ""
    subject = "a branch has" if len(few) == 1 else f"{len(few)} branches have"
    return Lint(
        "few_samples",
        f"{subject} fewer than {MIN_AUTOMATED_SAMPLES} samples, too few to trust a rule: {named}{more}",
        "no rule that leads to such a branch is automated; more cases would tell more",
    )


def given_away(target: str, table: Table, derived: Mapping[str, Expression]) -> Lint | None:
    """For a dataset: the rules read a column that the target was computed from."""
    sources = with_sources([target], derived, table.inputs)
    read = next((name for name in table.inputs if name in sources), None)
    if read is None:
        return None
    message = f"the rules read `{read}`, from which `{target}` is derived"
    return Lint("hindsight", message, "if it is not known beforehand, put it in `ignore`", "target")
