"""Stores a small model of every kind in the current format, each with an input and what it gives for it.

Run it once for a new format. The folders of released formats never change.
"""

import shutil
import tempfile
from pathlib import Path

import polars as pl

from caseloom.compiler import build
from caseloom.runtimes import load
from caseloom.runtimes.storage import FORMAT

HERE = Path(__file__).parent
DATA = HERE.parents[1] / "specs/data"
SPEC = """
log claims from "claims.csv"
dataset orders from "joinery_orders.csv"
dataset beacons from "beacons.csv"
dataset outcomes from claims { at: end, derive: { paid: has("Pay") } }
process flow from claims
decisions routing from flow
decisions outcome from outcomes { target: paid, use: [amount, cover, complete, damage] }
table size {
  inputs: { amount: number }
  outputs: { size: text }
  rule amount > 500 -> "large"
  otherwise -> "small"
}
predictor outlook from claims { model: boosted(rounds: 5, leaves: 4) }
durations delivery from orders { target: days, model: linear }
patterns usual from claims { top: 5 }
network design from beacons
"""
INPUTS = dict.fromkeys(("routing", "outcome", "size", "outlook", "usual"), "claims.csv")
INPUTS |= {"delivery": "joinery_orders.csv", "design": "beacons.csv"}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in set(INPUTS.values()):
            pl.read_csv(DATA / name, infer_schema=False).head(900).write_csv(Path(scratch, name))
        Path(scratch, "stored.loom").write_text(SPEC)
        out = build(Path(scratch, "stored.loom"), Path(scratch, "out")).out
        for block, name in INPUTS.items():
            folder = shutil.copytree(
                out / block, HERE / f"format_{FORMAT}" / block, ignore=shutil.ignore_patterns("*.csv")
            )
            pl.read_csv(DATA / name, infer_schema=False).head(30).write_csv(folder / "input.csv")
            load(folder).apply(folder / "input.csv").write_parquet(folder / "expected.parquet")
