"""Measures commands and calls, for all benchmarks."""

import json
import resource
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
CASELOOM = [sys.executable, "-m", "caseloom.compiler"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    output: str


def run(command, limit=3600, statuses=(0,), **options):
    """One run of a whole process, killed after `limit` seconds. With `statuses=None` it may fail."""
    # A process starts with the peak memory of the one that forked it, so a small one stands between.
    watcher = [sys.executable, "-I", __file__, limit, *command]
    done = subprocess.run(list(map(str, watcher)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    seconds, peak_mb, status = json.loads(done.stdout)
    assert statuses is None or status in statuses, done.stderr
    return Measured(seconds, peak_mb, done.stderr)


def watch(limit, *command):
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=sys.stderr)
    timer = threading.Timer(float(limit), process.kill)
    timer.start()
    status = process.wait()
    timer.cancel()
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(json.dumps([time.perf_counter() - began, peak_mb, status]))


def best_of(call, repeats=3):
    """The shortest time of a call in seconds, and its result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - began)
    return min(times), result


def print_table(headers, rows):
    """As Markdown, ready for the docs."""
    for row in (headers, ["---"] * len(headers), *rows):
        print(
            "| " + " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )


if __name__ == "__main__":
    watch(*sys.argv[1:])
