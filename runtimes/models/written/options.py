"""What `table { }` and `process { }` say. Nothing here is checked against anything else yet."""

from __future__ import annotations

from pydantic import Field

from ..base import Frozen, Options, Scalar
from ..cells import ValueType
from ..expressions import Expression
from ..tables import HitPolicy

# A type, or a list of values.
Declared = ValueType | tuple[Scalar, ...]


class Feed(Frozen):
    """Another table's output. With no `output`, that table has just one."""

    table: str
    output: str | None = None


class WrittenRule(Frozen):
    when: Expression
    then: tuple[Expression, ...]


class WrittenTest(Frozen):
    given: dict[str, Expression]
    # One hit, or under a policy that lists its hits, all of them.
    hits: tuple[tuple[Expression, ...], ...]


class WrittenTable(Options):
    lines = ("name", "rules", "otherwise", "tests")

    name: str
    inputs: dict[str, Declared | Feed] = Field(
        description="Each input's type: `number`, `boolean`, `text`, `date`, a list of values, "
        "or another table's output as `TABLE.OUTPUT`."
    )
    outputs: dict[str, Declared] = Field(
        description="Each output's type. A list of values is in order of priority."
    )
    hit: HitPolicy = Field(default="unique", description="What the table says when several rules match.")
    rules: tuple[WrittenRule, ...] = ()
    otherwise: tuple[Expression, ...] | None = None
    tests: tuple[WrittenTest, ...] = ()


class Task(Frozen):
    task: str
    sets: dict[str, Declared] = {}


class Branch(Frozen):
    """It is taken `when` a condition holds, on some `values` of a table, `otherwise`, or by a person."""

    steps: tuple[Step, ...] = ()
    when: Expression | None = None
    values: tuple[Expression, ...] = ()
    otherwise: bool = False


class Choose(Frozen):
    choose: tuple[Branch, ...]
    by: Feed | None = None
    # Whether a person decides where no rule does.
    asks: bool = False


class Parallel(Frozen):
    parallel: tuple[Branch, ...]


class Loop(Frozen):
    loop: tuple[Step, ...]
    again: tuple[Branch, ...]
    done: Expression | None = None
    asks: bool = False


Step = Task | Choose | Parallel | Loop


class WrittenProcess(Options):
    lines = ("steps",)

    inputs: dict[str, Declared] = Field(default={}, description="The variables that a case starts with.")
    steps: tuple[Step, ...]
