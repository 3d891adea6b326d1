"""Measures commands and calls, for all benchmarks."""

import os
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
    began = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    timer = threading.Timer(limit, process.kill)
    timer.start()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    timer.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    assert statuses is None or process.returncode in statuses, output
    return Measured(time.perf_counter() - began, usage.ru_maxrss / 1024, output)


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
