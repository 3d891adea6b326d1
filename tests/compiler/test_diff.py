"""`diff` says what a reviewer would say."""

import polars as pl
import pytest

from caseloom.compiler.diffing import as_markdown, as_text, diff_builds
from tests.planted import planted_log
from tests.support import ROOT, run_cli

SPEC = """
table level {
  inputs: { amount: number, vip: boolean }
  outputs: { level: text }
  hit: first
  rule vip -> "none"
  rule amount <= 50 -> "quick"
  rule amount > 50 and amount < 900 -> "full"
  otherwise -> "board"
}
process claim {
  task "Register" { sets: { amount: number } }
  choose { when amount > 100 { task "Check" } otherwise { } }
  choose { branch { task "Mail" } branch { task "Call" } }
}
expect claim.transitions < 7
export level to dmn
"""


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("# ", "# ", ["Nothing changed."]),
        (" 50", " 65", ["table level", "threshold on amount moved from 50 to 65"]),
        ("> 100", "> 120", ["process claim", "after Register: threshold on amount moved from 100 to 120"]),
        (
            '"quick"',
            '"fast"',
            ["table level", 'when amount <= 50, now level is "fast" (was level is "quick")'],
        ),
        (
            "<= 50",
            "< 50",
            [
                "table level",
                'new rule: when amount < 50, level is "quick"',
                'rule gone: when amount <= 50, level is "quick"',
            ],
        ),
        (
            'rule vip -> "none"\n  rule amount <= 50 -> "quick"',
            'rule amount <= 50 -> "quick"\nrule vip -> "none"',
            ["table level", "the rules are in another order"],
        ),
    ],
)
def test_one_edit_is_one_sentence(old, new, lines, build_spec):
    changes = diff_builds(build_spec(SPEC, "a").out, build_spec(SPEC.replace(old, new), "b").out)
    assert [line.strip() for line in as_text(changes).split("\n")] == lines


def test_flows_metrics_and_expectations(build_spec):
    edited = SPEC.replace("choose { branch", 'task "<b>@all_*" parallel { branch')
    first, second = build_spec(SPEC, "a").out, build_spec(edited, "b").out
    text = run_cli("diff", first, second).stdout
    for words in (
        "< 7 now fails",
        "new activity <b>",
        "Call and Mail now run in parallel",
        "transitions: 5 -> 8",
    ):
        assert words in text
    markdown = as_markdown(diff_builds(first, second))
    assert "- new activity \\<b\\>@\u200ball\\_\\*" in markdown
    assert "| transitions | 5 | 8 |" in markdown
    assert run_cli("diff", first, second, "--exit-code").returncode == 1
    assert "does not hold a whole build" in run_cli("diff", first, first / "level").stderr


def test_a_mined_threshold_that_moved(build_spec, tmp_path):
    spec = 'log l from "l.csv"\nprocess p from l\ndecisions r from p'
    planted_log().write_csv(tmp_path / "l.csv")
    first = build_spec(spec, "a").out
    planted_log().with_columns(pl.col("amount") + 150).write_csv(tmp_path / "l.csv")
    text = as_text(diff_builds(first, build_spec(spec, "b").out))
    assert "the file l.csv changed" in text
    assert "threshold on amount moved from 500 to 650" in text
    assert "new rule" not in text


def test_arcs(build_spec):
    spec = f'dataset d from "{ROOT.as_posix()}/specs/data/beacons.csv"\n'
    spec += "network n from d { variables: [site, sealed], %s }"
    first, second, third = (
        build_spec(spec % knowledge, str(number)).out
        for number, knowledge in enumerate(
            (
                "require: [site -> sealed]",
                "require: [sealed -> site]",
                "forbid: [site -> sealed, sealed -> site]",
            )
        )
    )
    assert "the arc site -> sealed turned round" in as_text(diff_builds(first, second))
    assert "the arc site -> sealed is gone" in as_text(diff_builds(first, third))
