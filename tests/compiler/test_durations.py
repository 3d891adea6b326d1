import io
import subprocess
import sys

import polars as pl
import pytest

from caseloom.compiler import build, check
from tests.support import ROOT, run_cli

ORDERS = ROOT / "specs" / "data" / "joinery_orders.csv"


def test_the_fabric_orders_meet_their_expectations(shared, tmp_path):
    built = build(shared / "specs" / "fabric.loom", tmp_path)
    assert built.passed
    models = pl.read_csv(tmp_path / "lead" / "models.csv")
    assert models.height == 9
    assert models.sort("rmse")["model"][:2].to_list() == ["auto", "rcpmf"]


def test_the_example_builds_and_applies(tmp_path):
    assert build(ROOT / "specs" / "joinery.loom", tmp_path).passed
    applied = run_cli("apply", tmp_path / "delivery", ORDERS)
    rows = pl.read_csv(io.StringIO(applied.stdout))
    assert rows.columns[:10] == [*pl.read_csv(ORDERS).columns, "estimate", "low", "high"]
    assert rows.select(pl.corr("days", "estimate")).item() > 0.9


def test_the_generator_makes_the_examples_data(tmp_path):
    subprocess.run([sys.executable, ROOT / "specs" / "generate" / "joinery.py", tmp_path], check=True)
    for name in ("joinery_orders.csv", "joinery_jobs.csv"):
        assert (tmp_path / name).read_bytes() == (ORDERS.parent / name).read_bytes()


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("{ actor: supplier }", "needs the option `target`"),
        ("{ target: days, features: [count, days] }", "`days` is the target"),
        ("{ target: days, context: days > 3 }", "`days` is the target"),
        ("{ target: days, compare: [knn(k: 1), knn(k: 2)] }", "compared twice"),
        ("{ target: days, model: rcpmf(rank: 0) }", "at least 1"),
        ("{ target: days, compare: [linear] }\nexpect lead.svr_rmse > 1", "svr_rmse"),
        ("{ target: days, context: season(odered) }", "no column `odered`"),
    ],
)
def test_check_finds_mistakes(spec_file, rest, message):
    spec = spec_file(f'dataset orders from "{ORDERS.as_posix()}"\ndurations lead from orders {rest}')
    (found,) = check(spec, data=True)
    assert message in found.message
