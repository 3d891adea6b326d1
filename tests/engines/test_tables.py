"""Random tables with awkward names and values give the same results in every engine."""

import json
import random
from dataclasses import dataclass
from pkgutil import resolve_name

import pytest

from caseloom.compiler.exporters import PROCESS_TARGETS
from caseloom.compiler.exporters.dialects import time_text
from caseloom.compiler.exporters.safe_names import safe_names
from caseloom.runtimes.models.tables import LISTING, TableChain
from tests.engines.playing import ENGINES
from tests.random_tables import POLICIES, random_inputs, random_table

TABLES, ROWS = 110, 100


@dataclass
class Exported:
    model: TableChain


def export(table, target, folder):
    resolve_name(PROCESS_TARGETS[target].function)(Exported(TableChain(tables=(table,))), table.name, folder)


def evaluator_in(engine, target, table, folder):
    """Gives a function from a row to what the engine makes of it, in the form of `Table.evaluate`."""
    if target == "dmn":
        engine.load(folder / "decisions.dmn")
        inputs, outputs = safe_names(table.inputs), safe_names(table.outputs)
    else:
        engine.deploy(str(folder))
        variables = json.loads((folder / "variables.json").read_text(encoding="utf-8")).items()
        inputs = {each["column"]: name for name, each in variables if each["source"] != "output"}
        outputs = {each["column"]: name for name, each in variables if each["source"] == "output"}

    def named(hit):
        return {column: hit.get(name) if isinstance(hit, dict) else hit for column, name in outputs.items()}

    def evaluate(row):
        given = {
            inputs[name]: time_text(value) if table.inputs[name] == "date" and value is not None else value
            for name, value in row.items()
        }
        result = engine.decide(table.name, given) if target == "dmn" else engine.run(table.name, given)
        if table.hit not in LISTING:
            return named(result)
        if target in ("dmn", "flowable"):
            return [named(hit) for hit in (result if target == "dmn" else result.get(table.name)) or []]
        return [dict(zip(outputs, hit, strict=True)) for hit in zip(*named(result).values(), strict=True)]

    return evaluate


@pytest.mark.parametrize("target", [*ENGINES, "dmn"])
def test_engines_agree_with_the_evaluator(target, engines, tmp_path):
    wrong = []
    for seed in range(TABLES):
        dice = random.Random(seed)
        table = random_table(dice, f"table_{seed}", POLICIES[seed % len(POLICIES)])
        export(table, target, tmp_path / str(seed))
        evaluate = evaluator_in(engines(target), target, table, tmp_path / str(seed))
        for row in random_inputs(dice, table, ROWS):
            if (found := evaluate(row)) != table.evaluate(row):
                wrong.append((seed, table.hit, row, found, table.evaluate(row)))
    assert not wrong, f"{len(wrong)} differ, in the tables {sorted({each[0] for each in wrong})}"


@pytest.mark.parametrize("target", [*ENGINES, "dmn"])
def test_a_wrong_export_is_noticed(target, engines, tmp_path):
    dice = random.Random(1)
    table = random_table(dice, "wrong", "first")
    export(table.model_copy(update={"rules": table.rules[::-1]}), target, tmp_path)
    evaluate = evaluator_in(engines(target), target, table, tmp_path)
    assert any(evaluate(row) != table.evaluate(row) for row in random_inputs(dice, table, ROWS))
