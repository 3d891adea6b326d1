"""Times `read_log`, each run in a process of its own.

python benchmarks/reading.py public          public logs, beside pm4py
python benchmarks/reading.py growth FOLDER   generated logs of 560,000 to 10 million events, kept in FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from timing import SHARED, print_table, run

from caseloom.compiler.exporters import logs as writers
from caseloom.runtimes.logs import read_log

PUBLIC = ("sepsis", "bpic2012", "road_fines")
SIZES = {
    "csv": (560_000, 5_600_000),
    "xes": (560_000, 5_600_000),
    "parquet": (560_000, 5_600_000, 10_000_000),
}
OURS = "import sys; from caseloom.runtimes.logs import read_log; read_log(sys.argv[1])"
THEIRS = "import sys, pm4py; pm4py.read_xes(sys.argv[1])"


def generated(events):
    """About five events a case and twelve columns, with all times different, in time order."""
    chance = np.random.default_rng(0)
    case = np.cumsum(chance.random(events) < 0.2)
    position = np.arange(events) - np.searchsorted(case, case)
    began = chance.integers(0, 3 * 365 * 86_400_000, case[-1] + 1)[case]
    time = 1_600_000_000_000 + began + position * 86_400_000 + chance.integers(0, 86_400_000, events)

    def one_of(count, name):
        return pl.Series([f"{name} {number}" for number in range(count)]).gather(
            chance.integers(0, count, events)
        )

    at_start = pl.when(pl.Series(position == 0))
    return pl.select(
        case="case-" + pl.Series(case).cast(pl.String),
        activity=at_start.then(pl.lit("Register the claim")).otherwise(one_of(12, "Activity number")),
        time=pl.Series(time).cast(pl.Datetime("ms", "UTC")),
        resource=one_of(150, "Clerk"),
        region=pl.Series(["north", "south", "east", "west"]).gather(case % 4),
        amount=at_start.then(pl.Series(chance.lognormal(5, 1, events).round(2))),
        points=at_start.then(pl.Series(chance.integers(0, 10, events))),
        article=at_start.then(pl.Series(chance.integers(1, 200, events))),
        channel=at_start.then(one_of(3, "Channel")),
        urgent=at_start.then(pl.Series(chance.random(events) < 0.1)),
        expense=pl.when(pl.Series(position == 1)).then(pl.Series(chance.integers(100, 2000, events) / 100)),
        status=one_of(5, "Status"),
    ).sort("time")


def log_file(folder, form, events):
    path = folder / str(events) / f"log.{form}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if form == "xes":
            writers.write_xes(read_log(generated(events)), "log", path.parent)
        else:
            getattr(generated(events), f"write_{form}")(path)
    return path


def measured(code, path):
    result = run([sys.executable, "-c", code, path])
    assert result.status == 0, result.output
    return result


def public():
    rows = []
    for name in PUBLIC:
        ours, theirs = (
            measured(code, SHARED / "data" / "logs" / f"{name}.xes.gz") for code in (OURS, THEIRS)
        )
        rows.append([name, ours.seconds, round(ours.peak_mb), theirs.seconds, round(theirs.peak_mb)])
    print_table(["Log", "Seconds", "Peak MB", "pm4py seconds", "pm4py peak MB"], rows)


def growth(folder):
    # A process starts with the peak memory of the one that forked it, so this one stays small.
    assert run([sys.executable, __file__, "generate", folder]).status == 0
    rows = []
    for form, sizes in SIZES.items():
        results = [measured(OURS, log_file(Path(folder), form, events)) for events in sizes]
        for events, result in zip(sizes, results, strict=True):
            factors = result.seconds / results[0].seconds, result.peak_mb / results[0].peak_mb
            rows.append([form, f"{events:,}", result.seconds, round(result.peak_mb), *factors])
    print_table(["Format", "Events", "Seconds", "Peak MB", "Growth of time", "Growth of memory"], rows)


def generate(folder):
    for form, sizes in SIZES.items():
        for events in sizes:
            log_file(Path(folder), form, events)


if __name__ == "__main__":
    {"public": public, "growth": growth, "generate": generate}[sys.argv[1]](*sys.argv[2:])
