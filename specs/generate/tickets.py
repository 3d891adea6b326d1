"""Generates 900 made-up support tickets. Priority, product and channel decide their route and their pace."""

import csv
import gzip
import io
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

TICKETS = 900
EXPORTED = datetime(2025, 7, 1)
HEADER = ["ticket", "activity", "time", "priority", "product", "channel"]


def steps(rng, priority, product, channel):
    """Each activity after the first, with the mean hours before it."""
    pace = 0.4 if priority == "high" else 1.0
    yield "Triage", 3 * pace
    while rng.random() < (0.55 if channel == "mail" else 0.08):
        yield "Ask customer", 4 * pace
        yield "Receive answer", 50
    if rng.random() < (0.9 if product == "server" else 0.06):
        yield "Escalate", 30 * pace
        yield "Install patch", 110 * pace
    yield "Resolve ticket", 20 * pace
    if rng.random() < 0.06:
        yield "Reopen", 10
        yield "Resolve ticket", 30
    yield "Close", 48


def rows(rng):
    for number in range(1, TICKETS + 1):
        time = EXPORTED - timedelta(days=180 * (1 - number / (TICKETS + 1)), hours=rng.random())
        facts = (
            rng.choice(["low", "low", "high"]),
            rng.choice(["laptop", "printer", "server"]),
            rng.choice(["mail", "phone"]),
        )
        for activity, hours in [("Open ticket", 0), *steps(rng, *facts)]:
            time += timedelta(hours=hours * rng.gammavariate(4, 1 / 4))
            if time < EXPORTED:
                yield f"T{number:04}", activity, f"{time:%Y-%m-%d %H:%M:%S}", *facts


def generate(folder):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([HEADER, *rows(random.Random(0))])
    (folder / "tickets.csv.gz").write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "data")
