"""Diagnostics and verdicts in the formats that CI systems read."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .diagnostics import Diagnostic, Span
from .expectations import Verdict


def as_json(diagnostics: Sequence[Diagnostic], facts: Mapping[str, object]) -> str:
    found = [
        {
            "code": each.code.number,
            "severity": each.severity,
            "message": each.message,
            "hint": each.hint,
            **(each.span._asdict() if each.span else dict.fromkeys(Span._fields)),
            "related": [span._asdict() | {"message": words} for span, words in each.related],
        }
        for each in diagnostics
    ]
    return json.dumps({"diagnostics": found, **facts}, indent=2)


def as_github(diagnostics: Sequence[Diagnostic], _: Mapping[str, object]) -> str:
    """Workflow commands, which GitHub shows as annotations."""

    def escaped(text: object, special: str = "") -> str:
        return "".join(
            f"%{ord(letter):02X}" if letter in f"%\r\n{special}" else letter for letter in str(text)
        )

    lines: list[str] = []
    for each in diagnostics:
        place: dict[str, object] = {}
        if span := each.span:
            place = {"file": _relative(span), "line": span.line, "endLine": span.end_line}
            place |= {"col": span.column, "endColumn": span.end_column} if span.line == span.end_line else {}
        properties = (
            f"{name}={escaped(value, ':,')}" for name, value in (place | {"title": each.code.number}).items()
        )
        lines.append(f"::{each.severity} {','.join(properties)}::{escaped(each.sentence)}")
    return "\n".join(lines)


def as_sarif(diagnostics: Sequence[Diagnostic], _: Mapping[str, object]) -> str:
    codes = list(dict.fromkeys(each.code for each in diagnostics))
    driver = {
        "name": "Caseloom",
        "version": version("caseloom"),
        "rules": [{"id": code.number, "shortDescription": {"text": code.meaning}} for code in codes],
    }
    results = [
        {
            "ruleId": each.code.number,
            "ruleIndex": codes.index(each.code),
            "level": each.severity,
            "message": {"text": each.sentence},
            "locations": [_location(each.span)] if each.span else [],
            "relatedLocations": [
                _location(span) | {"id": number, "message": {"text": words}}
                for number, (span, words) in enumerate(each.related)
            ],
        }
        for each in diagnostics
    ]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


FORMATS = {"json": as_json, "github": as_github, "sarif": as_sarif}


def write_junit(path: Path, spec: str, verdicts: Sequence[Verdict], errors: Sequence[Diagnostic]) -> None:
    """A test for each `expect` line. A build that stopped has one for each of its errors."""
    from ..runtimes.models.xml import child, document, write_xml

    counts = {"tests": len(verdicts) + len(errors), "failures": sum(not each.holds for each in verdicts)}
    totals = {name: str(count) for name, count in (counts | {"errors": len(errors)}).items()}
    root = document("testsuites", {}, totals)
    suite = child(root, "testsuite", name=spec, **totals)
    for verdict in verdicts:
        case = child(suite, "testcase", classname=spec, name=f"expect {verdict.text}")
        if not verdict.holds:
            child(case, "failure", verdict.evidence, message=verdict.evidence)
    for each in errors:
        case = child(suite, "testcase", classname=spec, name=f"{each.code.number}: {each.message}")
        child(case, "error", str(each), message=each.sentence)
    write_xml(path, root)


def _relative(span: Span) -> str:
    path = Path(span.file).absolute()
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _location(span: Span) -> dict[str, Any]:
    path = Path(_relative(span))
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
