"""Writes small models by hand, and compares what processes do."""

import itertools
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

import SpiffWorkflow
from lxml import etree

from caseloom.runtimes.models.bookkeeping import Bookkeeping
from caseloom.runtimes.models.importing import ProcessFileOptions, read_process
from caseloom.runtimes.models.running import RunningCase
from caseloom.runtimes.notes import collected


@cache
def bpmn_schema():
    return etree.XMLSchema(file=str(Path(SpiffWorkflow.__file__).parent / "bpmn/parser/schema/BPMN20.xsd"))


def imported(path, **options):
    """The model, and the remarks as one text."""
    with collected() as remarks:
        return read_process(path, ProcessFileOptions(**options)), "\n".join(remarks)


def steps(paths, conditions=None, **elements):
    """`paths` is like "start A x1, x1 B end". Ids or `elements` say which nodes are not tasks."""
    pairs = [pair for path in paths.split(",") for pair in itertools.pairwise(path.split())]
    tags = {"start": "startEvent", "end": "endEvent", "x": "exclusiveGateway", "p": "parallelGateway"}
    parts = []
    for key in dict.fromkeys(paths.replace(",", " ").split()):
        plain = f'<{tags.get(key.rstrip("0123456789"), "task")} name="{key}"/>'
        parts.append(elements.get(key, plain).replace(" ", f' id="{key}" ', 1))
    for source, target in pairs:
        text = (conditions or {}).get(f"{source}_{target}")
        inside = "" if text is None else f"<conditionExpression>{escape(text)}</conditionExpression>"
        ends = f'sourceRef="{source}" targetRef="{target}"'
        parts.append(f'<sequenceFlow id="{source}_{target}" {ends}>{inside}</sequenceFlow>')
    return "".join(parts)


def bpmn_file(folder, contents, beside=""):
    path = folder / "model.bpmn"
    path.write_text(
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:test">'
        f'{beside}<process id="drawn">{contents}</process></definitions>',
        encoding="utf-8",
    )
    return path


def traces(net, longest=8):
    """Every complete trace up to a length, by the firing rule."""
    seen = {(net.initial, ())}
    waiting = list(seen)
    for marking, trace in waiting:
        for step in net.enabled(marking):
            state = step.fire(marking), (*trace, step.label) if step.label else trace
            if len(state[1]) <= longest and state not in seen:
                seen.add(state)
                waiting.append(state)
    return {trace for marking, trace in seen if marking == net.final}


def first_steps(model, values):
    """After the task `A`: the tasks that are open, and the branches that a person may take."""
    case = RunningCase(Bookkeeping(model))
    case.start({})
    case.complete(case.tasks[0], values)
    return sorted(each.label for each in case.tasks), sorted(
        b for c in case.questions for b in case.allowed(c)
    )
