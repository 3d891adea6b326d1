"""The kinds of block. Each is one module here, with a tuple `FORMS`, and one line in `KINDS`."""

from importlib import import_module

from .form import Form

KINDS = {
    "log": "An event log.",
    "dataset": "A flat table.",
    "process": "A process model.",
    "table": "A decision table.",
    "decisions": "Mined rules at each choice of a process.",
    "audit": "Where a log's cases left a process, or broke its rules.",
    "predictor": "Predicts what a running case does next, and when it will be done.",
    "durations": "Estimates of how long work will take.",
    "taxonomy": "A tree of values and the groups that hold them.",
    "patterns": "The stable patterns in a log's cases, or in a dataset's rows.",
    "network": "A Bayesian network: which factors drive which.",
}
# Those that only read data. They are quick, and hold the names that other blocks mention.
DATA_KINDS = ("log", "dataset")


def forms_of(kind: str) -> dict[str, Form]:
    """A kind's forms, by what each is made from. Its module loads only for specs that use it."""
    forms: tuple[Form, ...] = import_module(f"{__name__}.{kind}").FORMS
    return {form.source: form for form in forms}
