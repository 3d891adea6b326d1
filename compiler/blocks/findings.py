"""Turns what verification finds into diagnostics."""

from collections.abc import Generator, Iterable
from contextlib import contextmanager

from ...runtimes.errors import UserError
from ...runtimes.models.findings import FaultyModelError, Finding, FindingKind
from ...runtimes.notes import collected
from ..diagnostics import Code, Diagnostic, SpecError
from ..ir import Block
from ..runtime_errors import diagnose_block

_CODES: dict[FindingKind, Code] = {
    "unknown_input": Code.UNKNOWN_INPUT,
    "type": Code.TYPE_MISMATCH,
    "value": Code.WRONG_VALUE,
    "conflict": Code.CONFLICT,
    "cycle": Code.CYCLE,
    "limit": Code.LIMIT,
    "gap": Code.GAP,
    "overlap": Code.OVERLAP,
    "dead": Code.NEVER_FIRES,
    "unset": Code.READ_BEFORE_SET,
    "unhandled": Code.NO_BRANCH,
    "unsound": Code.UNSOUND,
    "endless": Code.ENDLESS_LOOP,
    "test": Code.FAILED_TEST,
    "unverified": Code.UNVERIFIED,
}


def diagnose_findings(findings: Iterable[Finding], block: Block) -> list[Diagnostic]:
    return [
        Diagnostic(
            _CODES[each.kind],
            block.span_of(each.place),
            each.message,
            each.hint,
            tuple((block.span_of(place), words) for place, words in each.others),
        )
        for each in findings
    ]


def imported_warnings(findings: Iterable[Finding], block: Block) -> list[Diagnostic]:
    """Other tools run such a model as it is, so it still builds."""
    return [
        Diagnostic(
            Code.UNVERIFIED if each.kind == "unverified" else Code.SUSPECT_IMPORT,
            block.source_span,
            each.message,
        )
        for each in findings
    ]


@contextmanager
def reading_model(block: Block) -> Generator[None]:
    """A reader's remarks are left for the build to show."""
    try:
        with collected():
            yield
    except FaultyModelError as failure:
        raise SpecError(*diagnose_findings(failure.findings, block)) from None
    except UserError as failure:
        raise SpecError(*diagnose_block(failure, block)) from None
