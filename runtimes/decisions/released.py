"""Loads the decisions of an earlier build."""

from pathlib import Path

from ..errors import ModelError
from ..models.process_options import ReleasedOptions, TableCounts
from ..storage import MODEL_FILE, load, read_stored
from .apply import DecisionModel, OutcomeModel
from .reports import tables_of
from .results import OutcomeRules, Routing
from .scores import counts_of


def load_released(path: str | Path, options: ReleasedOptions | None = None) -> Routing | OutcomeRules:
    """`path` is the block's folder in that build's output, or the model's file in it."""
    path = Path(path)
    folder = path.parent if path.name == MODEL_FILE else path
    kind, _ = read_stored(folder)
    if kind != "decisions":
        raise ModelError(f"`{folder}` holds a `{kind}`", "name the folder of a `decisions` block")
    stored = load(folder)
    if isinstance(stored, OutcomeModel):
        return OutcomeRules(metrics=TableCounts(**counts_of([stored.table])), stored=stored)
    assert isinstance(stored, DecisionModel)
    metrics = TableCounts(**counts_of(tables_of(stored.process)))
    return Routing(metrics=metrics, model=stored.process, stored=stored)
