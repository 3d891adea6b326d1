"""Times the audit beside pm4py's token replay, and the simulation: python -m benchmarks.audit"""

from dataclasses import replace
from functools import partial

from benchmarks.discovery import pm4py_replay_seconds, shared_log
from benchmarks.timing import SHARED, best_of, print_table
from caseloom.compiler.checks import check_spec
from caseloom.runtimes.audits import audit_log
from caseloom.runtimes.decisions import mine_decisions
from caseloom.runtimes.models.process_options import Inductive, ProcessOptions
from caseloom.runtimes.nets import discover_process, simulate_log
from tests.runtimes.audits.support import as_process


def audited(log, against):
    """A copy of the log has not yet found its distinct traces, so that is timed too."""
    return best_of(lambda: audit_log(replace(log), against=against))


def real_logs():
    rows = []
    for name in ("road_fines", "sepsis"):
        log = shared_log(name)
        for miner, options in (("auto", None), ("inductive", ProcessOptions(miner=Inductive()))):
            process = discover_process(log, options)
            theirs = pm4py_replay_seconds(log, process)
            flow, _ = audited(log, process)
            both, audit = audited(log, mine_decisions(process, log=log))
            rows.append([name, miner, flow, both, audit.findings.height, theirs, f"{theirs / both:.1f}x"])
    print_table(
        ["Log", "Net", "Flow, s", "Flow and rules, s", "Findings", "pm4py's replay, s", "Faster"], rows
    )


def simulated_logs():
    blocks = check_spec(SHARED / "specs/loan.loom", None).spec.blocks
    loan = as_process(blocks["loan"].model)
    rows = []
    for cases in (10_000, 100_000):
        options = blocks["sloppy"].options.model_copy(update={"cases": cases})
        seconds, log = best_of(partial(simulate_log, loan, options), 1)
        auditing, audit = audited(log, loan)
        rows.append(
            [cases, log.metrics.events, seconds, auditing, log.noise.height, audit.metrics.violations]
        )
    print_table(["Cases", "Events", "Simulation, s", "Audit, s", "Changed by noise", "Violations"], rows)


if __name__ == "__main__":
    real_logs()
    simulated_logs()
