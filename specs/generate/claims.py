"""Generates 1,500 made-up insurance claims. Amount, cover and completeness decide their route."""

import csv
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

CLAIMS = 1500
HEADER = ["case", "activity", "time", "amount", "cover", "complete", "damage"]


def steps(rng):
    """Each activity with the attributes that it records."""
    amount, cover = (
        10 * round(rng.lognormvariate(4.3, 0.9)),
        rng.choice(["basic", "basic", "plus", "premium"]),
    )
    yield "Register claim", {"amount": amount, "cover": cover}
    for attempt in (1, 2, 3):
        complete = rng.random() < 0.65
        yield "Check documents", {"complete": str(complete).lower()}
        if complete or attempt == 3:
            break
        yield "Request documents", {}
    if not complete:
        yield "Close unpaid", {}
        return
    if cover == "premium" or amount <= 500:
        yield "Pay", {}
        return
    damage = rng.choice(["confirmed"] * 6 + ["doubtful"] * 3 + ["absent"])
    yield "Inspect damage", {"damage": damage}
    # Doubtful claims are a matter of judgement, which no column shows.
    yield (
        "Pay" if damage == "confirmed" or (damage == "doubtful" and rng.random() < 0.6) else "Close unpaid",
        {},
    )


def generate(folder):
    rng = random.Random(0)
    with (folder / "claims.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, HEADER, lineterminator="\n")
        writer.writeheader()
        for number in range(1, CLAIMS + 1):
            time = datetime(2025, 1, 1) + timedelta(hours=5 * number)
            for activity, values in steps(rng):
                time += timedelta(hours=rng.uniform(1, 40))
                writer.writerow(
                    {"case": f"C{number}", "activity": activity, "time": f"{time:%Y-%m-%d %H:%M}", **values}
                )


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "data")
