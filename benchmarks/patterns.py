"""Times pattern mining: python -m benchmarks.patterns [--peer PYTHON_WITH_PASPAILLEUR]"""

import argparse
import json
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl

from benchmarks.timing import CASELOOM, SHARED, best_of, print_table, run
from caseloom.runtimes.errors import LimitError
from caseloom.runtimes.logs import Dataset, read_dataset, read_log
from caseloom.runtimes.models.log_options import DatasetOptions, LogOptions
from caseloom.runtimes.models.pattern_options import PatternOptions, RowPatternOptions
from caseloom.runtimes.patterns import mine_patterns, mine_row_patterns, read_taxonomy

SPECS = Path(__file__).parents[1] / "specs"
VISITS = SHARED / "data/sequences/msnbc.parquet"
# The published CPU time of FCAPS for the lattice of 20,000 visits.
FCAPS_SECONDS = 16.6
HOSPITAL = {
    "state": {
        "reason": {"kind": "category"},
        "hospital": {"kind": "taxonomy", "name": "hospitals"},
        "procedures": {"kind": "set"},
    },
    "required": ["reason"],
    "repeats": {"cuts": [2, 8, 25]},
}
PEER_ALGORITHMS = ("CloseByOne object-wise", "CbOI", "gSofia")


def visits(count):
    rows = pl.scan_parquet(VISITS).filter(pl.col("number") <= count).collect()
    return read_log(rows, LogOptions(time=None, holdout=None))


def mine(log, **options):
    if isinstance(log, Dataset):
        return mine_row_patterns(log, RowPatternOptions(**options))
    taxonomies = {"hospitals": read_taxonomy(SPECS / "data/hospitals.csv")} if "state" in options else {}
    return mine_patterns(log, PatternOptions(**options), taxonomies=taxonomies)


def timed(name, log, runs=1, **options):
    seconds, result = best_of(lambda: mine(log, **options), runs)
    return name, result.metrics.concepts, seconds, round(result.metrics.concepts / seconds)


def refusal(name, log, **options):
    began = time.perf_counter()
    with suppress(LimitError):
        mine(log, **options)
        raise AssertionError(f"{name} is within the limits")
    return name, "refused", time.perf_counter() - began, "-"


def from_loaded_logs():
    sepsis, everyone = read_log(SHARED / "data/logs/sepsis.xes.gz"), visits(10**6)
    reading = LogOptions(case="patient", activity=("reason",), time="admitted", holdout=None)
    stays = read_log(SPECS / "data/hospital_stays.csv.gz", reading)
    mushrooms = read_dataset(SHARED / "data/sequences/mushroom.csv.gz", DatasetOptions(holdout=None))
    rows = [
        timed("20,000 visits, `min_length: 5`, `top: all`", visits(20_000), 3, min_length=5, top="all"),
        timed("989,818 visits, `min_length: 3`, `top: 1000`", everyone, min_length=3, top=1000),
        timed("2,400 patients, four fields, `top: all`", stays, top="all", **HOSPITAL),
        timed("2,400 patients, four fields, `top: 100`", stays, **HOSPITAL),
        timed("8,124 mushrooms, 23 columns, `top: all`", mushrooms, top="all"),
        timed("sepsis, `gaps: true`, `top: 100`", sepsis, gaps=True),
        refusal("sepsis, `gaps: true`, `top: 1000`", sepsis, gaps=True, top=1000),
        refusal("989,818 visits, `top: 100000`", everyone, top=100_000),
        refusal("989,818 visits, `top: all`", everyone, top="all"),
    ]
    print_table(["Job", "Concepts", "Seconds", "Concepts a second"], rows)
    print(f"\nThe first is {FCAPS_SECONDS / rows[0][2]:.0f} times as fast as FCAPS's {FCAPS_SECONDS} s.\n")


def from_the_command_line(folder):
    spec = folder / "visits.loom"
    spec.write_text(
        f'log visits from "{VISITS.as_posix()}" {{ time: none, holdout: none }}\n'
        "patterns stable from visits { min_length: 3, top: 1000 }\n"
    )
    rows = []
    first_run = {"NUMBA_CACHE_DIR": str(folder / "numba")}
    jobs = [
        ("`specs/hospital.loom`", SPECS / "hospital.loom", {}),
        ("`specs/hospital.loom`, first run after installing", SPECS / "hospital.loom", first_run),
        ("top 1,000 of all visits", spec, {}),
    ]
    for number, (name, path, variables) in enumerate(jobs):
        command = [*CASELOOM, "build", path, "-o", folder / str(number), "--fresh"]
        measured = run(command, env=os.environ | variables)
        rows.append((name, measured.seconds, round(measured.peak_mb)))
    print_table(["`caseloom build`", "Seconds", "Peak MB"], rows)
    print()


def beside_paspailleur(python, folder, count=100):
    log, path = visits(count), folder / "traces.json"
    path.write_text(json.dumps(log.events.group_by("case").agg("activity")["activity"].to_list()))
    ours, result = best_of(lambda: mine(log, min_length=1, top="all"))
    rows = []
    for algorithm in PEER_ALGORITHMS:
        measured = run([python, Path(__file__).with_name("patterns_peer.py"), path, algorithm])
        seconds, supports = json.loads(measured.output.splitlines()[-1])
        assert supports == sorted(support for support in result.concepts["support"] if support)
        rows.append((algorithm, seconds, ours, round(seconds / ours)))
    print_table([f"Lattice of {count} visits", "paspailleur, seconds", "Caseloom, seconds", "Ratio"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has paspailleur")
    peer = parser.parse_args().peer
    # Fills and loads numba's cache.
    for top in ("all", 10):
        mine(visits(3000), top=top)
    with tempfile.TemporaryDirectory() as scratch:
        # First, because a child process starts with its parent's peak memory.
        from_the_command_line(Path(scratch))
        from_loaded_logs()
        if peer:
            beside_paspailleur(peer, Path(scratch))
