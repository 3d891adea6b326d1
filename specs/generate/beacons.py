"""Generates 46 made-up designs of radio beacons: requirements drive functions, and those drive structure."""

import csv
import random
import sys
from pathlib import Path

DESIGNS = 46
GAPS = 0.05


def design(rng):
    def mostly(value, *others):
        return value if rng.random() < 0.93 else rng.choice(others)

    reach, site = rng.choice(["short", "long"]), rng.choice(["land", "sea"])
    service_years, mass = rng.choice([2, 10]), round(rng.uniform(0.5, 9), 1)
    power = mostly("high" if reach == "long" else "low", "high", "low")
    gain = mostly("high" if power == "high" and mass > 3 else "low", "high", "low")
    sealed = mostly("yes" if site == "sea" else "no", "yes", "no")
    duty = mostly("pulsed" if service_years == 10 else "steady", "pulsed", "steady")
    return {
        "range": reach,
        "mass": mass,
        "site": site,
        "service_years": service_years,
        "power": power,
        "gain": gain,
        "sealed": sealed,
        "duty": duty,
        "antenna": mostly("dish" if gain == "high" else "whip", "dish", "whip"),
        "battery": mostly("lithium" if duty == "pulsed" else "lead", "lithium", "lead"),
        "housing": mostly("steel" if sealed == "yes" else "plastic", "steel", "plastic"),
    }


def generate(folder):
    rng = random.Random(1)
    rows = [
        {"design": f"B-{number + 101}"}
        | {name: "" if rng.random() < GAPS else value for name, value in design(rng).items()}
        for number in range(DESIGNS)
    ]
    with (folder / "beacons.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "data")
