"""The report, in a real browser."""

from caseloom.compiler import build
from tests.builds import mined
from tests.engines.node import run_script
from tests.support import ROOT

EVERY_KIND = f"""
import "{ROOT.as_posix()}/specs/hospital.loom"
import "{ROOT.as_posix()}/specs/beacons.loom"
import "{ROOT.as_posix()}/specs/loan.loom"
dataset orders from "{ROOT.as_posix()}/specs/data/joinery_orders.csv"
durations delivery from orders {{ target: days, model: linear }}
predictor outlook from sloppy {{ model: ngram }}
expect outlook.accuracy > 1
"""


def test_reports_work_offline_and_keep_text_as_text(spec_file, tmp_path):
    outs = {name: mined(name).out for name in ("awkward", "fines", "sepsis", "repair")}
    outs["kinds"] = build(spec_file(EVERY_KIND), tmp_path / "out").out
    paths = {name: out / "report.html" for name, out in outs.items()}
    opened = run_script("report.mjs", *paths.values(), browser=True)
    seen = {name: opened[str(path)] for name, path in paths.items()}
    for name, each in seen.items():
        assert (each["errors"], each["requests"], each["scripts"], each["overflows"]) == ([], [], 1, False), (
            name
        )
        assert each["opened"]
        assert all(
            not click["before"] and click["after"] and "When" in click["text"] for click in each["opened"]
        )
    assert "<script>alert(1)</script>" in seen["awkward"]["text"]
    assert paths["fines"].stat().st_size < 5_000_000
    for words in ("Over time", "Rare rules", "Example cases", "By the step before", "were not learned from"):
        assert words in seen["fines"]["text"] + seen["repair"]["text"]
    assert "Diagnose" in seen["sepsis"]["text"].partition("Read with care")[2][:1000]
    for words in (
        "fails",
        "broke a rule",
        "Steps done so far",
        "outside it",
        "margin",
        "requirement",
        "Confidence",
    ):
        assert words in seen["kinds"]["text"]
