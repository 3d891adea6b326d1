"""Builds that several test files look at. Each is made once in a process."""

import tempfile
from functools import cache
from pathlib import Path

import polars as pl
import pytest

from caseloom.compiler import build
from tests.planted import planted_log
from tests.support import SHARED

ALL_TARGETS = "camunda7, camunda8, flowable, spiff, dmn, bpmn, pnml, prom, svg"
REAL = {"repair": "repair_sample2", "fines": "road_fines", "sepsis": "sepsis", "helpdesk": "helpdesk"}
MINED = [*REAL, "planted", "derived", "awkward"]
_FOLDER = tempfile.TemporaryDirectory()
_AWKWARD = {
    "Register": "${1+1} <b>&",
    "Scan": 'Say "hi" #{x}',
    "Sign": "签名",
    "Post": "Почта\\",
    "Email": "it's ?",
    "Quick check": "=cmd()",
    "Full check": "<script>alert(1)</script>",
    "Rework": "fn_now {{x}}",
}


def _planted(name):
    """The log, and the options of the `log` and the `decisions` block."""
    log = planted_log()
    if name == "awkward":
        log = log.with_columns(
            pl.col("activity").replace(_AWKWARD),
            pl.col("channel").replace({"web": 'a"${b}', "mail": "c\\d?'"}),
        )
        return (
            log.rename({"amount": "in", "channel": "org:channel", "score": "next", "approved": "class"}),
            "",
            "",
        )
    if name == "derived":
        derive = """derive: {
          ratio: abs(0 - amount) / 4 + 1
          online: channel in ["web", "app"] and amount > 0
          unscored: coalesce(latest(score), -1) < 0
          give_up: if(count("Review") >= 3, true, latest(approved))
        }"""
        return log, derive, "use: [ratio, online, unscored, give_up], features: [attributes, prefix]"
    return log, "", ""


@cache
def mined(name):
    """The build of a log with nothing but defaults, whose block `routing` is exported to every target."""
    folder = Path(_FOLDER.name, name)
    folder.mkdir(exist_ok=True)
    path, reading, mining = SHARED / f"data/logs/{REAL.get(name)}.xes.gz", "", ""
    if name not in REAL:
        log, reading, mining = _planted(name)
        log.write_csv(path := folder / "log.csv")
    elif not SHARED.is_dir():
        pytest.skip("needs the public data sets in a folder `shared` beside the checkout")
    (folder / "spec.loom").write_text(
        f'log cases from "{path.as_posix()}" {{ {reading} }}\nprocess flow from cases\n'
        f"decisions routing from flow {{ {mining} }}\nexport routing to {ALL_TARGETS}\n",
        encoding="utf-8",
    )
    return build(folder / "spec.loom", folder / "out")
