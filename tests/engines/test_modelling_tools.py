"""bpmnlint, bpmn-js, dmn-js and form-js take every export."""

from tests.builds import MINED, mined
from tests.engines.node import lint_findings, run_script


def exported(*suffixes):
    return [path for log in MINED for path in sorted(mined(log).out.rglob("*")) if path.suffix in suffixes]


def test_bpmnlint_has_nothing_to_report():
    assert lint_findings(exported(".bpmn")) == []


def test_bpmnlint_can_report(tmp_path):
    broken = tmp_path / "camunda8/process.bpmn"
    broken.parent.mkdir()
    text = (mined("planted").out / "routing/camunda8/process.bpmn").read_text()
    broken.write_text(text.replace('resultVariable="decisionResult"', ""))
    assert any(each["category"] == "error" for each in run_script("lint.mjs", broken)[str(broken)])


def test_viewers_open_every_file_without_a_warning():
    opened = run_script("open.mjs", *exported(".bpmn", ".dmn", ".form"), browser=True)
    assert {file: each["warnings"] for file, each in opened.items() if each["warnings"]} == {}
    shown = "".join(
        each["text"] for file, each in opened.items() if "awkward" in file and file.endswith(".form")
    )
    assert "org:channel" in shown
    drawn = next(
        each["text"] for file, each in opened.items() if "awkward" in file and file.endswith(".bpmn")
    )
    assert "${1+1}" in drawn
