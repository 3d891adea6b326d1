"""Checks that a log has the columns that a process's rules read."""

from ..decisions.enrichment import TIMINGS
from ..errors import DataError
from ..logs import Cases
from ..models.conditions import spelled_name
from ..models.names import match_name
from ..models.processes import ProcessModel, Variable
from ..wording import nearest


def absent_columns(log: Cases, model: ProcessModel) -> list[str]:
    """Those that these cases may simply never have set. Lacking any other, each case would be misjudged."""
    absent: list[str] = []
    for name in dict.fromkeys(name for each in model.decisions.values() for name in each.table.inputs):
        variable = model.variables[name]
        if variable.source in TIMINGS and (needed := TIMINGS[variable.source]) not in log.schema:
            raise DataError(f"the rules read `{name}`, which needs a log with a `{needed}` column")
        if variable.source in ("attribute", "derived") and not match_name(name, log.attributes):
            if _is_always_set(variable, log):
                raise DataError(
                    f"the log has no column `{name}`, which the rules read", _hint(name, variable, log)
                )
            absent.append(name)
    return absent


def _is_always_set(variable: Variable, log: Cases) -> bool:
    sure = set(variable.set_by) - set(variable.not_always_by)
    return variable.source == "derived" or variable.at_start or not sure.isdisjoint(log.activities)


def _hint(name: str, variable: Variable, log: Cases) -> str:
    if variable.source == "derived":
        return "give this log the `derive` of the log that the rules were mined from"
    found = nearest(name, log.attributes)
    column = spelled_name(found) if found else "COLUMN"
    return f"name its column in the log, with derive: {{ {spelled_name(name)}: {column} }}"
