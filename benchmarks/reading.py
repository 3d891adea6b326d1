"""Times `read_log`, each run in a process of its own.

python -m benchmarks.reading public [PYTHON]       public logs, beside the pm4py that PYTHON has
python -m benchmarks.reading growth FOLDER [FORM]  logs of 560,000 to 10 million events, kept in FOLDER
python -m benchmarks.reading cluster FOLDER        5.6 million events on two workers, one of which is killed
"""

import filecmp
import re
import sys
import threading
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import SHARED, print_table, run
from caseloom.compiler.exporters import logs as writers
from caseloom.runtimes.cluster import connect
from caseloom.runtimes.logs import read_log, read_partitioned
from caseloom.runtimes.models.log_options import LogOptions
from tests.runtimes.logs.clusters import running_cluster

PUBLIC = ("sepsis", "bpic2012", "road_fines")
SIZES = {
    "csv": (560_000, 5_600_000),
    "xes": (560_000, 5_600_000),
    "parquet": (560_000, 5_600_000, 10_000_000),
}
WORKER_MEMORY = "700MB"
KILL_AFTER = 10
OURS = "import sys; from caseloom.runtimes.logs import read_log; read_log(sys.argv[1])"
THEIRS = "import sys, pm4py; pm4py.read_xes(sys.argv[1])"


def generated(events):
    """About five events a case and twelve columns, with all times different, in time order."""
    chance = np.random.default_rng(0)
    case = np.cumsum(chance.random(events) < 0.2)
    position = np.arange(events) - np.searchsorted(case, case)
    began = chance.integers(0, 3 * 365 * 86_400_000, case[-1] + 1)[case]
    moment = 1_600_000_000_000 + began + position * 86_400_000 + chance.integers(0, 86_400_000, events)

    def one_of(count, name):
        return pl.Series([f"{name} {number}" for number in range(count)]).gather(
            chance.integers(0, count, events)
        )

    at_start = pl.when(pl.Series(position == 0))
    return pl.select(
        case="case-" + pl.Series(case).cast(pl.String),
        activity=at_start.then(pl.lit("Register the claim")).otherwise(one_of(12, "Activity number")),
        time=pl.Series(moment).cast(pl.Datetime("ms", "UTC")),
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


def measured(code, path, python=sys.executable):
    result = run([python, "-c", code, path])
    assert result.status == 0, result.output
    return result


def public(peer=None):
    rows = []
    for name in PUBLIC:
        path = SHARED / "data" / "logs" / f"{name}.xes.gz"
        results = [measured(OURS, path), *([measured(THEIRS, path, peer)] if peer else [])]
        rows.append([name, *(figure for each in results for figure in (each.seconds, round(each.peak_mb)))])
    print_table(["Log", "Seconds", "Peak MB", "pm4py seconds", "pm4py peak MB"][: len(rows[0])], rows)


def growth(folder, *forms):
    # A process starts with the peak memory of the one that forked it, so this one stays small.
    assert run([sys.executable, "-m", "benchmarks.reading", "generate", folder, *forms]).status == 0
    rows = []
    for form in forms or SIZES:
        results = [measured(OURS, log_file(Path(folder), form, events)) for events in SIZES[form]]
        for events, result in zip(SIZES[form], results, strict=True):
            factors = result.seconds / results[0].seconds, result.peak_mb / results[0].peak_mb
            rows.append([form, f"{events:,}", result.seconds, round(result.peak_mb), *factors])
    print_table(["Format", "Events", "Seconds", "Peak MB", "Growth of time", "Growth of memory"], rows)


def generate(folder, *forms):
    for form in forms or SIZES:
        for events in SIZES[form]:
            log_file(Path(folder), form, events)


def peak_mb(process="self"):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) // 1024


def cluster(folder):
    folder = Path(folder).absolute()
    assert run([sys.executable, "-m", "benchmarks.reading", "generate", folder, "parquet"]).status == 0
    path = log_file(folder, "parquet", 5_600_000)
    with (
        running_cluster(folder / "dask", memory=WORKER_MEMORY) as running,
        connect(running.address, folder) as workers,
    ):
        began = time.perf_counter()
        threading.Timer(KILL_AFTER, running.workers[0].kill).start()
        log = read_partitioned(path, LogOptions(), workers, workers.scratch)
        assert running.workers[0].poll() is not None, "reading was over before the worker was killed"
        seconds = time.perf_counter() - began
        writers.write_parquet(log, "log", folder / "parts")
        peaks = peak_mb(running.workers[1].pid), peak_mb()
    whole = read_log(path)
    writers.write_parquet(whole, "log", folder / "whole")
    is_same = (log.metrics, log.reading) == (whole.metrics, whole.reading) and filecmp.cmp(
        folder / "parts" / "log.parquet", folder / "whole" / "log.parquet", shallow=False
    )
    print_table(
        ["Parts", "Seconds", "Worker's peak MB", "Caller's peak MB", "One process's peak MB", "Same result"],
        [[len(log.parts), seconds, *peaks, peak_mb(), is_same]],
    )


if __name__ == "__main__":
    {"public": public, "growth": growth, "generate": generate, "cluster": cluster}[sys.argv[1]](*sys.argv[2:])
