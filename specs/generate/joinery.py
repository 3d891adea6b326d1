"""Generates a made-up joinery's timber orders and its workshop's log, with known effects on durations."""

import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

ORDERS, JOBS = 3000, 600
SUPPLIERS, BOARDS = 16, 60
# Each activity's usual hours of work and of waiting before it, and the benches that do it.
STEPS = {
    "Measure": (0.3, 0, ["desk 1", "desk 2"]),
    "Cut": (0.5, 6, ["saw 1", "saw 2"]),
    "Assemble": (6, 3, ["bench 1", "bench 2", "bench 3"]),
    "Varnish": (10, 2, ["booth 1", "booth 2"]),
    "Inspect": (0.2, 8, ["desk 1", "desk 2"]),
}
EFFORT = {"shelf": 0.5, "table": 1.0, "wardrobe": 2.0}


def orders(random):
    """Each supplier has its own pace, is slow in one season, and suits some boards better than others."""
    pace, rarity = random.normal(0, 4, SUPPLIERS), random.normal(0, 3, BOARDS)
    suits = random.normal(0, 1.5, (SUPPLIERS, 2)) @ random.normal(0, 1.5, (2, BOARDS))
    for number, day in enumerate(np.sort(random.integers(0, 730, ORDERS)), 1):
        ordered = date(2023, 1, 1) + timedelta(days=int(day))
        supplier, board, count = random.integers(SUPPLIERS), random.integers(BOARDS), random.integers(5, 200)
        is_express = bool(random.random() < 0.2)
        days = 26 + pace[supplier] + rarity[board] + suits[supplier, board] + 0.04 * count - 6 * is_express
        days += 5 * (ordered.month % 12 // 3 == supplier % 4)
        yield {
            "order_id": f"O{number:04}",
            "ordered": ordered,
            "supplier": f"mill {supplier + 1}",
            "board": f"board {board + 1}",
            "count": int(count),
            "express": is_express,
            "days": max(1, round(days * random.lognormal(0, 0.08))),
        }


def jobs(random):
    for number in range(1, JOBS + 1):
        now = datetime(2024, 1, 1) + timedelta(hours=14 * number)
        piece = str(random.choice(list(EFFORT)))
        for activity in [*STEPS, *["Varnish", "Inspect"] * (random.geometric(0.85) - 1)]:
            work, wait, stations = STEPS[activity]
            station = random.integers(len(stations))
            start = now + timedelta(minutes=round(60 * wait * random.gamma(4, 0.25)))
            hours = work * EFFORT[piece] * (1 + 0.25 * station) * random.lognormal(0, 0.15)
            now = start + timedelta(minutes=round(60 * hours))
            yield {
                "job": f"J{number:03}",
                "activity": activity,
                "start": start,
                "end": now,
                "station": stations[station],
                "piece": piece,
            }


def generate(folder):
    random = np.random.default_rng(0)
    pl.DataFrame(orders(random)).write_csv(folder / "joinery_orders.csv")
    pl.DataFrame(jobs(random)).write_csv(folder / "joinery_jobs.csv", datetime_format="%Y-%m-%d %H:%M")


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "data")
