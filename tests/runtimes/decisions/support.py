from datetime import datetime, timedelta

import polars as pl

from caseloom.runtimes.decisions import mine_decisions
from caseloom.runtimes.decisions.reports import rules_frame, tables_of
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.log_options import LogOptions
from caseloom.runtimes.models.nets import Net, Transition
from caseloom.runtimes.models.process_options import DecisionOptions
from caseloom.runtimes.models.processes import ProcessModel
from caseloom.runtimes.nets import Process, discover_process


def frame_of(traces):
    """A trace is a list of events. Each is an activity, or one with its values."""
    rows = [
        {
            "case": f"c{case}",
            "activity": activity,
            "time": datetime(2024, 1, 1) + timedelta(days=case, hours=step),
        }
        | values
        for case, trace in enumerate(traces)
        for step, event in enumerate(trace)
        for activity, values in [(event, {}) if isinstance(event, str) else event]
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def log_of(traces, **options):
    return read_log(frame_of(traces), LogOptions(**{"holdout": None, "finished": {"kind": "all"}} | options))


def process_of(*steps):
    """A step is "inputs LABEL outputs", with a letter for each place. The label `-` is silent."""
    transitions = tuple(
        Transition(
            id=f"t{number}", label=None if label == "-" else label, inputs=tuple(before), outputs=tuple(after)
        )
        for number, (before, label, after) in enumerate(map(str.split, steps))
    )
    places = sorted({place for each in transitions for place in (*each.inputs, *each.outputs)})
    net = Net(places=tuple(places), transitions=transitions, initial=("a",), final=("z",))
    return Process(metrics=None, model=ProcessModel(net=net))


def mined(log, process=None, **options):
    return mine_decisions(process or discover_process(log), DecisionOptions(**options), log=log)


def rules_of(result, *columns):
    return rules_frame(tables_of(result.model), result.model).select(columns or ("condition", "next")).rows()
