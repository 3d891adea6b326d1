"""Scores and times discovery beside pm4py: python -m benchmarks.discovery [quality] [replay] [wide]"""

import contextlib
import io
import random
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks.timing import CASELOOM, SHARED, best_of, print_table, run
from caseloom.compiler.exporters.pnml import write_pnml
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.importing import read_process
from caseloom.runtimes.models.process_options import Inductive, ProcessOptions, Split
from caseloom.runtimes.nets import discover_process, replay_log
from caseloom.runtimes.nets.quality import PrefixTree
from tests.runtimes.nets.support import pm4py_log

with contextlib.redirect_stderr(io.StringIO()):
    import pm4py
    from pm4py.objects.log.obj import EventLog

REAL = [
    *("repair_sample2", "road_fines", "helpdesk", "receipt", "sepsis", "bpic2012"),
    *("bpic2013_open", "bpic2013_incidents", "bpic2017_w_part", "bpic2020_domestic"),
]


def shared_log(name):
    return read_log(SHARED / f"data/logs/{name}.xes.gz")


def for_pm4py(variants, *, only_finished=False):
    """Ready-made traces with nothing but the activity, which is the form that pm4py replays fastest."""
    traces = pm4py_log(map(variants.spelled, variants.traces))
    return EventLog(
        [traces[each] for each in variants.of_case if variants.finished[each] or not only_finished]
    )


def pm4py_replay_seconds(log, process):
    with tempfile.TemporaryDirectory() as folder:
        write_pnml(process, "flow", Path(folder))
        net = pm4py.read_pnml(f"{folder}/net.pnml", auto_guess_final_marking=True)
    traces, quiet = for_pm4py(log.variants), {"show_progress_bar": False}
    return best_of(
        lambda: pm4py.conformance_diagnostics_token_based_replay(traces, *net, opt_parameters=quiet), 2
    )[0]


def pm4py_inductive(log):
    net = pm4py.discover_petri_net_inductive(for_pm4py(log.variants, only_finished=True), noise_threshold=0.2)
    with tempfile.TemporaryDirectory() as folder:
        pm4py.write_pnml(*net, f"{folder}/net.pnml")
        return read_process(f"{folder}/net.pnml", None).net


def quality():
    rows = []
    for name in REAL:
        log = shared_log(name)
        ours = discover_process(log)
        split = discover_process(log, ProcessOptions(miner=Split()))
        held_out = PrefixTree(log.scoring.variants)
        nets = ours.model.net, pm4py_inductive(log.training), split.model.net
        figures = [getattr(ours.metrics, each) for each in ("fitness", "fitting_cases", "precision")]
        figures += [held_out.quality_of(net).balance for net in nets]
        rows.append([name, ours.metrics.transitions, *(f"{each:.3f}" for each in figures)])
    headers = ["Log", "Transitions", "Fitness", "Fitting cases", "Precision"]
    print_table([*headers, "Balance", "pm4py inductive", "pm4py split"], rows)


def replay():
    rows = []
    for name in ("sepsis", "road_fines"):
        log = shared_log(name)
        for miner, options in (("auto", None), ("inductive", ProcessOptions(miner=Inductive()))):
            process = discover_process(log, options)
            # A copy has not yet found its distinct traces, so that is timed too.
            ours, _ = best_of(lambda: replay_log(process.model.net, replace(log).variants).tokens, 5)  # noqa: B023
            theirs = pm4py_replay_seconds(log, process)
            rows.append([name, miner, ours, theirs, f"{theirs / ours:.0f}x"])
    print_table(["Log", "Net", "Caseloom, s", "pm4py, s", "Faster"], rows)


def wide_log(activities, cases):
    """Stages of five activities: a sequence, a choice or parallel. One case in ten has two events swapped."""
    dice = random.Random(0)
    stages = [(dice.choice("scp"), [f"A{first + n}" for n in range(5)]) for first in range(0, activities, 5)]
    rows = []
    for case in range(cases):
        trace = []
        for kind, names in stages:
            trace += names if kind == "s" else dice.sample(names, 1 if kind == "c" else len(names))
        if dice.random() < 0.1:
            at = dice.randrange(len(trace) - 1)
            trace[at : at + 2] = trace[at + 1], trace[at]
        rows += [(case, name) for name in trace]
    return pl.DataFrame(rows, ["case", "activity"], orient="row")


def wide():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for activities, cases in ((20, 2000), (200, 200), (200, 2000)):
            frame, spec = wide_log(activities, cases), Path(folder, "wide.loom")
            frame.write_csv(Path(folder, "log.csv"))
            spec.write_text('log cases from "log.csv" { time: none }\nprocess flow from cases\n')
            done = run([*CASELOOM, "build", spec, "-o", Path(folder, "out"), "--fresh"])
            rows.append([activities, cases, frame.height, done.seconds, round(done.peak_mb)])
            print(done.output, file=sys.stderr)
    print_table(["Activities", "Cases", "Events", "Whole build, s", "Peak MB"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["quality", "replay", "wide"]:
        {"quality": quality, "replay": replay, "wide": wide}[part]()
