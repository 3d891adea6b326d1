"""The options of imported tables and processes, and the metrics of any table."""

from typing import Literal

from pydantic import Field

from ..base import Metrics, Options


class TableFileOptions(Options):
    decision: str | None = Field(
        default=None,
        description="The name or id of the decision to import. "
        "By default the one that no other decision requires.",
    )


class ProcessFileOptions(Options):
    process: str | None = Field(
        default=None, description="The name or id of the process or net to import, if the file has several."
    )
    conditions: Literal["read", "ignore"] = Field(
        default="read",
        description="Whether conditions on flows and guards on transitions become rules. "
        "With `ignore`, a person takes every choice.",
    )


class TableMetrics(Metrics):
    rules: int = Field(description="The table's rules, without those of tables that it reads.")
    inputs: int = Field(description="The values that the caller supplies.")
