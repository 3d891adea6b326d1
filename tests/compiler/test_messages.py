"""What `check` says of each wrong spec in `wrong_specs.txt`. With UPDATE_SNAPSHOTS=1, it is written there."""

import os
import re
from pathlib import Path

import pytest

from caseloom.compiler import check
from caseloom.compiler.diagnostics import Code

CORPUS = Path(__file__).with_name("wrong_specs.txt")
CASES = re.findall(
    r"^=== (.*)\n((?:.*\n)*?)---\n((?:(?!=== ).*\n)*)", CORPUS.read_text(encoding="utf-8"), re.MULTILINE
)


@pytest.mark.parametrize(("name", "spec", "expected"), CASES, ids=[case[0] for case in CASES])
def test_message(name, spec, expected, spec_file, monkeypatch):
    monkeypatch.chdir(spec_file(spec).parent)
    said = "".join(f"{each}\n" for each in check("spec.loom"))
    assert said
    if os.environ.get("UPDATE_SNAPSHOTS"):
        head = f"=== {name}\n{spec}---\n"
        CORPUS.write_text(
            CORPUS.read_text(encoding="utf-8").replace(head + expected, head + said), encoding="utf-8"
        )
    else:
        assert said == expected


def test_the_corpus_has_every_code_that_needs_no_other_file():
    needs_files = {
        "E0214",
        "E0215",
        "E0302",
        "E0303",
        "E0304",
        "E0305",
        "E0306",
        "E0401",
        "E0506",
        "W0102",
        "W0103",
        "W0104",
    }
    shown = set(re.findall(r"\[([EW]\d{4})\]", "".join(expected for _, _, expected in CASES)))
    assert len(CASES) >= 100
    assert shown >= {code.number for code in Code if not code.number.startswith("W02")} - needs_files
