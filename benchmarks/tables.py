"""Times `apply` of a table, and importing: python -m benchmarks.tables [--peer PYTHON_WITH_ZEN_ENGINE]"""

import argparse
import json
import random
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
from SpiffWorkflow.bpmn.script_engine import PythonScriptEngine
from SpiffWorkflow.camunda.parser import CamundaParser

from benchmarks.timing import CASELOOM, best_of, print_table, run
from caseloom.compiler.exporters.dialects import FEEL
from caseloom.compiler.exporters.engines.spiff import write_spiff
from caseloom.compiler.exporters.standard import write_dmn
from caseloom.runtimes.models.cells import Interval, Ranges, Values
from caseloom.runtimes.models.tables import Rule, Table, TableChain
from caseloom.runtimes.tables import import_table, tables_result

ROWS, PEER_ROWS = 1_000_000, {"SpiffWorkflow": 100, "zen-engine": 10_000}
REGIONS = ["north", "south", "east", "west", "centre", "islands", "abroad", "unknown"]
INPUTS = {"amount": "number", "age": "number", "score": "number", "region": "text", "premium": "boolean"}


def table_of(rules, hit):
    """Random splits, so that every row matches one rule. Unless it is unique, each rule loses a test."""
    dice = random.Random(0)
    whole = Ranges((Interval(0, 1000, has_low=True),))
    boxes = [dict.fromkeys(("amount", "age", "score"), whole) | {"region": Values(tuple(REGIONS))}]
    boxes = [boxes[0] | {"premium": Values((each,), is_boolean=True)} for each in (True, False)]
    while len(boxes) < rules:
        box, name = boxes.pop(0), dice.choice(["amount", "age", "score", "region"])
        if name == "region":
            part = Values(box[name].values[::2])
        else:
            (interval,) = box[name].intervals
            part = Ranges(
                (
                    Interval(
                        high=round(interval.low + (interval.high - interval.low) * dice.uniform(0.3, 0.7), 2)
                    ),
                )
            )
        boxes += [
            box | {name: cell} for cell in (box[name] & part, box[name] & ~part) if not cell.has_no_value
        ]
    for box in boxes if hit != "unique" else ():
        del box[dice.choice(list(box))]
    rows = tuple(Rule(when=box, then={"fee": number + 0.5}) for number, box in enumerate(boxes))
    return Table(name="fees", inputs=INPUTS, outputs={"fee": "number"}, rules=rows, hit=hit)


def rows_of(count):
    dice = np.random.default_rng(0)
    numbers = {name: dice.integers(0, 100_000, count) / 100 for name in ("amount", "age", "score")}
    regions = pl.Series(REGIONS).gather(dice.integers(0, len(REGIONS), count))
    return pl.DataFrame(numbers | {"region": regions, "premium": dice.random(count) < 0.5})


def spiff(tables, rows, folder):
    """Its DMN engine alone, with no process around it."""
    write_spiff(tables, "fees", folder)
    parser = CamundaParser()
    parser.add_dmn_files(list(map(str, folder.glob("*.dmn"))))
    engine, workflow = (
        parser.get_engine("fees", None),
        SimpleNamespace(script_engine=PythonScriptEngine(), data_objects={}),
    )
    tasks = [SimpleNamespace(data=row, workflow=workflow) for row in rows]
    return best_of(lambda: [engine.result(task)["fee"] for task in tasks], 1)


def zen(python, table, rows, folder):
    """It reads its own format, whose cells are FEEL's. It may stop at the first hit."""
    rules = [
        {"_id": str(number), "fee": str(rule.then["fee"])}
        | {name: FEEL.cell(cell, INPUTS[name], name) for name, cell in rule.when.items()}
        for number, rule in enumerate(table.rules)
    ]
    (folder / "zen.json").write_text(json.dumps({"inputs": list(INPUTS), "rules": rules, "rows": rows}))
    return json.loads(run([python, Path(__file__).with_name("tables_peer.py"), folder / "zen.json"]).output)


def imported(rules, hit, folder):
    write_dmn(tables_result(TableChain(tables=(table_of(rules, hit),))), "fees", folder)
    return best_of(lambda: import_table(folder / "decisions.dmn"))


def against_engines(peer, frame, folder):
    _, tables = imported(100, "unique", folder)
    seconds, result = best_of(lambda: tables.apply(frame))
    tables.save(folder / "fees")
    frame.write_csv(folder / "rows.csv")
    command = [*CASELOOM, "apply", folder / "fees", folder / "rows.csv", "-o", folder / "out.csv"]
    whole = min((run(command) for _ in range(2)), key=lambda each: each.seconds)
    assert pl.read_csv(folder / "out.csv")["fee"].equals(result["fee"]), whole.output
    times = {"`apply` on a frame": (ROWS, seconds), "`caseloom apply`, CSV to CSV": (ROWS, whole.seconds)}
    rows = {name: frame.head(count).to_dicts() for name, count in PEER_ROWS.items()}
    peers = {"SpiffWorkflow": spiff(tables, rows["SpiffWorkflow"], folder / "spiff")}
    peers |= zen(peer, tables.model.table, rows["zen-engine"], folder) if peer else {}
    for name, (taken, fees) in peers.items():
        assert fees == result["fee"].head(len(fees)).to_list(), f"{name} gives other results"
        times[name] = len(fees), taken
    print_table(
        ["Engine", "Rows", "Seconds", "Microseconds a row"],
        [(name, count, taken, 1e6 * taken / count) for name, (count, taken) in times.items()],
    )
    print(f"\nThe command peaked at {whole.peak_mb:.0f} MB.\n")


def by_policy(frame, folder):
    lines = []
    for rules, hit in ((100, "first"), (100, "sum"), (100, "collect"), (1000, "unique"), (1000, "collect")):
        reading, tables = imported(rules, hit, folder)
        lines.append((rules, hit, reading, best_of(lambda tables=tables: tables.apply(frame), 2)[0]))
    print_table(["Rules", "Hit policy", "Import, s", "A million rows, s"], lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has zen-engine")
    peer, frame = parser.parse_args().peer, rows_of(ROWS)
    with tempfile.TemporaryDirectory() as folder:
        against_engines(peer, frame, Path(folder))
        by_policy(frame, Path(folder))


if __name__ == "__main__":
    main()
