"""Generates 700 made-up orders. Express shipping prevents complaints, but goes to the difficult orders."""

import csv
import gzip
import io
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

ORDERS = 700
HEADER = ["order", "activity", "time", "destination", "weight", "shipping"]


def events(rng, number):
    abroad, weight = rng.random() < 0.45, round(rng.lognormvariate(1.5, 0.8), 1)
    express = rng.random() < (0.85 if abroad else 0.15)
    steps = ["Receive order", "Pack"]
    repacked = rng.random() < (0.6 if weight > 10 else 0.05)
    steps += ["Repack"] * repacked + ["Ship"]
    if rng.random() < (0.9 if abroad else 0.35) - 0.3 * express:
        steps.append("Receive complaint")
    time = datetime(2025, 1, 6, 8) + timedelta(hours=9 * number)
    for activity in (*steps, "Close order"):
        time += timedelta(minutes=round(rng.expovariate(1 / 600)) + 1)
        shipping = ("express" if express else "standard") if activity == "Ship" else ""
        yield (
            f"O{number + 1001}",
            activity,
            time.isoformat(),
            "abroad" if abroad else "home",
            weight,
            shipping,
        )


def generate(folder):
    rng, text = random.Random(0), io.StringIO()
    rows = [row for number in range(ORDERS) for row in events(rng, number)]
    csv.writer(text, lineterminator="\n").writerows([HEADER, *rows])
    (folder / "deliveries.csv.gz").write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "data")
