"""Times `check` on an empty, a small and a large spec, and the export of a large model against its mining."""

import random
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace

import polars as pl

from benchmarks.timing import CASELOOM, SHARED, best_of, print_table, run
from caseloom.compiler.exporters import PROCESS_TARGETS
from caseloom.compiler.exporters.spec_text import write_loom
from caseloom.runtimes.decisions import mine_decisions
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.cells import Interval, Ranges, narrowed
from caseloom.runtimes.models.tables import Rule, Table, TableChain
from caseloom.runtimes.nets import discover_process


def partition_table(rules, dice, inputs=10):
    """Rules that cover ten number inputs exactly once, from random cuts."""
    names = [f"x{number}" for number in range(inputs)]
    boxes = [{}]
    while len(boxes) < rules:
        box, name = boxes.pop(dice.randrange(1 + len(boxes) // 8)), dice.choice(names)
        span = box[name].intervals[0] if name in box else Interval()
        cut = round(dice.uniform(span.low or 0, span.high or 1000), 6)
        sides = Interval(high=cut), Interval(low=cut, has_low=True)
        boxes += [narrowed(box, name, Ranges((side,))) for side in sides]
    return Table(
        name="large",
        inputs=dict.fromkeys(names, "number"),
        outputs={"result": "number"},
        rules=tuple(Rule(when=box, then={"result": number}) for number, box in enumerate(boxes)),
    )


def time_checks(folder):
    (folder / "empty.loom").write_text("")
    write_loom(
        SimpleNamespace(model=TableChain(tables=(partition_table(1000, random.Random(1)),))), "large", folder
    )
    commands = {
        'python -c "import lark, pydantic"': [sys.executable, "-c", "import lark, pydantic"],
        "check, empty spec": [*CASELOOM, "check", folder / "empty.loom"],
        "check, fines.loom": [*CASELOOM, "check", SHARED / "specs/fines.loom"],
        "check, loan.loom": [*CASELOOM, "check", SHARED / "specs/loan.loom"],
        "check, 1,000 rules on 10 inputs": [*CASELOOM, "check", folder / "model.loom"],
    }
    times = {}
    for name, command in commands.items():
        times[name] = min(run(command).seconds for _ in range(5))
    python, empty, *_ = times.values()
    rows = [(name, seconds, seconds / python, seconds / empty) for name, seconds in times.items()]
    print_table(["Command", "Seconds", "Times the import", "Times the empty spec"], rows)


def wide_log(dice, stages=40, cases=2000):
    """Each stage has five activities: one that sets an amount, a choice by it, and two in parallel."""
    rows = []
    for case in range(cases):
        for stage in range(stages):
            amount = dice.randint(1, 100)
            steps = [
                "Assess",
                "Full check" if amount > 20 + stage else "Quick check",
                *dice.sample(["File", "Notify"], 2),
            ]
            rows += [(str(case), f"{step} {stage}", amount if step == "Assess" else None) for step in steps]
    frame = pl.DataFrame(rows, schema=["case", "activity", "amount"], orient="row")
    return frame.with_columns(time=pl.int_range(pl.len()).mul(60_000).cast(pl.Datetime("ms")))


def time_exports(folder):
    log = read_log(wide_log(random.Random(1)))
    mining, mined = best_of(lambda: mine_decisions(discover_process(log), log=log), 1)
    writers = {(each.function, name) for name, each in PROCESS_TARGETS.items()}
    writers |= {(each.beside, "cases.json") for each in PROCESS_TARGETS.values() if each.beside}
    rows = [
        (name, best_of(lambda w=writer, n=name: resolve_name(w)(mined, "wide", folder / n), 1)[0])
        for writer, name in sorted(writers)
    ]
    print_table(
        [f"{len(mined.model.net.activities)} activities", "Seconds"],
        [("mining", mining), ("all targets", sum(seconds for _, seconds in rows)), *rows],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("checks", "exports"):
            {"checks": time_checks, "exports": time_exports}[part](Path(scratch))
