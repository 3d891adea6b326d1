"""Times and scores the main job: read a log, mine its process and its rules, and export them.

python -m benchmarks.decisions accuracy [LOG...]   tables beside a random forest, on the public logs
python -m benchmarks.decisions gnn [LOG...]        the same beside the graph network
python -m benchmarks.decisions speed [LOG...]      `caseloom build`, and the same job through the API
python -m benchmarks.decisions peer PYTHON         pm4py, run by a Python that has it and `pandas<3`
"""

import json
import resource
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.timing import CASELOOM, SHARED, print_table, run

LOGS = SHARED / "data/logs"
TIMED = ("sepsis", "road_fines")
REAL = (
    *("bpic2012", "bpic2013_incidents", "bpic2013_open", "bpic2017_w_part", "bpic2020_domestic"),
    *("helpdesk", "receipt", "repair_sample2", "reviewing", "road_fines", "sepsis"),
)
PEER_CPU_SECONDS = 330


def scores(rival, *names):
    from caseloom.runtimes.decisions import mine_decisions
    from caseloom.runtimes.logs import read_log
    from caseloom.runtimes.models.process_options import DecisionOptions
    from caseloom.runtimes.nets import discover_process

    rows = []
    for name in names or REAL:
        log = read_log(LOGS / f"{name}.xes.gz")
        found = mine_decisions(discover_process(log), DecisionOptions(compare=(rival,)), log=log).metrics
        shares = found.baseline, found.accuracy, getattr(found, f"{rival}_accuracy"), found.automated
        rows.append([name, found.tables, found.rules, *(f"{each:.1%}" for each in shares)])
    print_table(["Log", "Tables", "Rules", "Baseline", "Accuracy", rival, "Automated"], rows)


def speed(*names):
    rows = []
    for name in names or TIMED:
        builds = [_build(LOGS / f"{name}.xes.gz") for _ in range(3)]
        stages = json.loads(run([sys.executable, "-m", "benchmarks.decisions", "stages", name]).output)
        seconds, cpu, peak = map(min, zip(*builds, strict=True))
        rows.append([name, seconds, cpu, round(peak), *stages])
    print_table(["Log", "Build s", "CPU s", "Peak MB", "API: read s", "process s", "decisions s"], rows)


def _build(path):
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryDirectory() as out:
        before = cpu()
        command = [*CASELOOM, "build", SHARED / "specs/fines.loom", "--set", f"file={path}", "-o", out]
        # A failed `expect` still builds everything.
        result = run(command, statuses=None)
        assert Path(out, "metrics.json").exists(), result.output
        return result.seconds, cpu() - before, result.peak_mb


def stages(name):
    from caseloom.runtimes.decisions import mine_decisions
    from caseloom.runtimes.logs import read_log
    from caseloom.runtimes.nets import discover_process

    seconds = []

    def timed(function, *arguments, **options):
        began = time.perf_counter()
        result = function(*arguments, **options)
        seconds.append(time.perf_counter() - began)
        return result

    log = timed(read_log, LOGS / f"{name}.xes.gz")
    timed(mine_decisions, timed(discover_process, log), log=log)
    print(json.dumps(seconds))


def peer(python):
    rows = []
    for name in TIMED:
        for last in ("replay", "decisions"):
            script = Path(__file__).with_name("decisions_peer.py")
            result = run([python, script, LOGS / f"{name}.xes.gz", PEER_CPU_SECONDS, last], statuses=None)
            done = [json.loads(line) for line in result.output.splitlines() if line.startswith('{"stage"')]
            cpu = done[-1]["cpu"] if done and done[-1]["stage"] == last else f"over {PEER_CPU_SECONDS}"
            rows.append([name, last, result.seconds, cpu, round(result.peak_mb)])
    print_table(["Log", "Read, discover, then", "Seconds", "CPU s", "Peak MB"], rows)


if __name__ == "__main__":
    commands = {"accuracy": partial(scores, "forest"), "gnn": partial(scores, "gnn")}
    (commands | {"speed": speed, "stages": stages, "peer": peer})[sys.argv[1]](*sys.argv[2:])
