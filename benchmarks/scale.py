"""Builds the main job on generated logs of 560,000 to 10 million events.

python -m benchmarks.scale FOLDER [FORM...]     parquet, csv or xes; the logs are kept in FOLDER
python -m benchmarks.scale cluster FOLDER       5.6 million events on two small workers, one of them killed
"""

import json
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import CASELOOM, SHARED, print_table, run
from caseloom.compiler.exporters.logs import write_xes
from caseloom.runtimes.logs import read_log
from tests.runtimes.logs.clusters import running_cluster
from tests.support import files_of

SMALL, LARGE = 560_000, 5_600_000
SIZES = {"parquet": (SMALL, LARGE, 10_000_000), "csv": (SMALL, LARGE), "xes": (SMALL, LARGE)}
MOST_REVIEWS = 4
WORKER_MEMORY, KILL_AFTER = "700MB", 20


def generated(events):
    """Claims with planted rules, a parallel pair, a loop and a chance choice, in twelve columns."""
    chance, cases = np.random.default_rng(0), int(events / 7.9)

    def one_of(count, name, size=cases):
        return pl.Series([f"{name} {n}" for n in range(count)]).gather(chance.integers(0, count, size))

    amount, channel = chance.lognormal(5, 1, cases).round(2), one_of(4, "Channel")
    reviews, scan_first = np.minimum(chance.geometric(0.5, cases), MOST_REVIEWS), chance.random(cases) < 0.5
    is_online, is_paid = channel.is_in(["Channel 0", "Channel 2"]).to_numpy(), chance.random(cases) < 0.7
    is_large = (amount > 150) != (chance.random(cases) < 0.01)
    facts = pl.DataFrame({"amount": amount, "channel": channel, "article": chance.integers(1, 200, cases)})
    facts = facts.with_columns(urgent=pl.Series(chance.random(cases) < 0.1))
    everyone = np.ones(cases, np.bool_)
    # Each step: its activity, the cases that have it, its day in them, and the values that it sets.
    steps = [
        ("Register", everyone, 0, facts.to_dict()),
        ("Scan", everyone, 2 - scan_first, {}),
        ("Sign", everyone, 1 + scan_first, {"expense": chance.integers(100, 2000, cases) / 100}),
        ("Quick check", is_large & is_online, 3, {}),
        ("Full check", is_large & ~is_online, 3, {}),
        *(("Review", reviews > n, 4 + 2 * n, {"approved": reviews == n + 1}) for n in range(MOST_REVIEWS)),
        *(("Rework", reviews > n, 3 + 2 * n, {}) for n in range(1, MOST_REVIEWS)),
        ("Pay", is_paid, 3 + 2 * reviews, {}),
        ("Archive", everyone, 4 + 2 * reviews, {}),
    ]
    began, day = 1_600_000_000_000 + chance.integers(0, 3 * 365 * 86_400_000, cases), 86_400_000
    ids, region = "case-" + pl.int_range(cases, eager=True).cast(pl.String), one_of(4, "Region")
    parts = [
        pl.DataFrame({"case": ids, "time": began + days * day + chance.integers(0, day, cases), **values})
        .with_columns(activity=pl.lit(activity), region=region, resource=one_of(150, "Clerk"))
        .with_columns(pl.col("time").cast(pl.Datetime("ms", "UTC")), status=one_of(5, "Status"))
        .filter(has)
        for activity, has, days, values in steps
    ]
    # The latest events are cut off, which leaves cases open.
    return pl.concat(parts, how="diagonal").sort("time").head(events)


def log_in(folder, form, events):
    path = (folder / str(events) / f"log.{form}").absolute()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if form == "xes":
            write_xes(read_log(generated(events)), "log", path.parent)
        else:
            getattr(generated(events), f"write_{form}")(path)
    return path


def built(path, out, *options):
    return run(
        [*CASELOOM, "build", SHARED / "specs/fines.loom", "--set", f"file={path}", "-o", out, *options]
    )


def cluster(folder):
    path = log_in(folder, "parquet", LARGE)
    with tempfile.TemporaryDirectory() as scratch:
        alone = built(path, Path(scratch, "alone"))
        with running_cluster(Path(scratch, "dask"), memory=WORKER_MEMORY) as running:
            threading.Timer(KILL_AFTER, running.workers[0].kill).start()
            spread = built(path, Path(scratch, "spread"), "--cluster", running.address)
            assert running.workers[0].poll() is not None, "the build was over before the worker was killed"
        is_same = files_of(Path(scratch, "alone")) == files_of(Path(scratch, "spread"))
    rows = [
        ["one process", alone.seconds, alone.peak_mb, ""],
        ["cluster", spread.seconds, spread.peak_mb, is_same],
    ]
    print_table(["Build", "Seconds", "The command's peak MB", "Same bytes"], rows)


def growth(folder, form):
    first = None
    for events in SIZES[form]:
        with tempfile.TemporaryDirectory() as out:
            result = built(log_in(folder, form, events), out, "--fresh")
            accuracy = json.loads(Path(out, "metrics.json").read_bytes())["routing"]["accuracy"]
        first = first or result
        factors = result.seconds / first.seconds, result.peak_mb / first.peak_mb
        yield form, f"{events:,}", result.seconds, round(result.peak_mb), *factors, accuracy


def main(folder, forms):
    print_table(
        ["Format", "Events", "Seconds", "Peak MB", "Growth of time", "Growth of memory", "Accuracy"],
        [row for form in forms for row in growth(folder, form)],
    )


if __name__ == "__main__":
    if sys.argv[1] == "cluster":
        cluster(Path(sys.argv[2]))
    else:
        main(Path(sys.argv[1]), sys.argv[2:] or SIZES)
