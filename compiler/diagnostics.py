"""Diagnostics as data, and the catalogue of their codes."""

from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """A stretch of a spec. Lines and columns count from 1, and the end is just past it."""

    file: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1

    def to(self, last: "Span") -> "Span":
        return self._replace(end_line=last.end_line, end_column=last.end_column)


class Code(Enum):
    """Each code with its meaning. E is an error and W a warning."""

    UNREADABLE_SPEC = "E0101", "A spec file is missing, or is not UTF-8."
    SYNTAX = "E0102", "The text does not follow the grammar."
    BAD_LITERAL = "E0103", "A number, duration, date or text is malformed."
    SPEC_LIMIT = "E0104", "A spec is too large or too deeply nested."
    UNKNOWN_KIND = "E0201", "There is no such kind of block."
    DUPLICATE = "E0202", "A name, option or key is given twice."
    UNKNOWN_BLOCK = "E0203", "No block has this name."
    WRONG_SOURCE = "E0204", "A block cannot be made from this source."
    CYCLE = "E0205", "Blocks or parameters depend on each other."
    UNKNOWN_OPTION = "E0206", "There is no such option or argument."
    MISSING_OPTION = "E0207", "A required option or argument is missing."
    WRONG_VALUE = "E0208", "An option cannot take this value."
    UNKNOWN_PARAMETER = "E0209", "No `param` has this name."
    UNKNOWN_FUNCTION = "E0210", "There is no such function, or it cannot be used here."
    TYPE_MISMATCH = "E0211", "An expression mixes types."
    UNKNOWN_METRIC = "E0212", "The block has no such metric."
    UNKNOWN_TARGET = "E0213", "The block cannot be exported to this target."
    UNKNOWN_COLUMN = "E0214", "The data has no such column."
    UNKNOWN_ACTIVITY = "E0215", "The log has no such activity."
    CONFLICT = "E0216", "Two parts of a spec contradict each other."
    WRONG_CONDITION = "E0217", "A rule's condition is more than tests of one input against constants."
    UNKNOWN_INPUT = "E0218", "A table or process has no such input, output, variable or task."
    DATA = "E0301", "A file cannot be read, or its content does not suit the block."
    MODEL = "E0302", "A model cannot be learned, loaded or used as asked."
    EXPORT = "E0303", "A target cannot express the model."
    LIMIT = "E0304", "The input is past a stated limit."
    OUTPUT = "E0305", "The output cannot be written."
    CLUSTER = "E0306", "A cluster cannot be reached or used."
    EXPECTATION = "E0401", "An `expect` line does not hold."
    FAILED_TEST = "E0402", "A table's `test` line does not hold."
    GAP = "E0501", "Some input matches no rule of a table, or no branch of a choice."
    OVERLAP = "E0502", "Some input matches two rules or branches, where only one may."
    NEVER_FIRES = "E0503", "A rule can never fire, or a branch is never taken."
    READ_BEFORE_SET = "E0504", "A choice reads a variable before any task sets it."
    NO_BRANCH = "E0505", "A table's output has no branch."
    UNSOUND = "E0506", "A case cannot always finish cleanly in an imported diagram."
    ENDLESS_LOOP = "E0507", "The data can never leave a loop."
    UNUSED = "W0101", "Nothing uses a block or a parameter."
    SUSPECT_IMPORT = "W0102", "An imported model has a gap, an overlap, a dead part, or is not sound."
    UNVERIFIED = "W0103", "A model is too large to be verified in full."
    UNSHARED_NAMES = "W0104", "A model and its log do not have the same activities or variables."
    HINDSIGHT = "W0201", "An attribute seems to be filled in after the outcome."
    UNLIKE_HOLDOUT = "W0202", "Held-out cases end differently from the training cases."
    FEW_SAMPLES = "W0203", "A branch has too few samples to trust."

    def __init__(self, number: str, meaning: str) -> None:
        self.number = number
        self.meaning = meaning


@dataclass(frozen=True)
class Diagnostic:
    code: Code
    span: Span | None
    message: str
    hint: str | None = None
    # Other places that have a part in it, each with a few words.
    related: tuple[tuple[Span, str], ...] = ()

    @property
    def severity(self) -> Literal["error", "warning"]:
        return "error" if self.code.number.startswith("E") else "warning"

    @property
    def sentence(self) -> str:
        return f"{self.message} ({self.hint})" if self.hint else self.message

    def __str__(self) -> str:
        lines = [f"{self.severity}[{self.code.number}]: {self.message}"]
        if self.span:
            lines += _excerpt(self.span, self.hint)
        elif self.hint:
            lines.append(f"  = {self.hint}")
        for span, label in self.related:
            lines += _excerpt(span, label)
        return "\n".join(lines)


class SpecError(Exception):
    """The spec or its data has errors. It holds all that were found."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = in_order(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def error(code: Code, span: Span | None, message: str, hint: str | None = None) -> SpecError:
    return SpecError(Diagnostic(code, span, message, hint))


@contextmanager
def writing(path: Path) -> Generator[None]:
    try:
        yield
    except OSError as failure:
        raise error(Code.OUTPUT, None, f"cannot write `{path}`: {failure.strerror or failure}") from failure


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(dict.fromkeys(diagnostics), key=lambda found: found.span or Span(""))


def _excerpt(span: Span, label: str | None) -> list[str]:
    margin = " " * len(str(span.line))
    place = f"{margin}--> {span.file}:{span.line}:{span.column}"
    path = Path(span.file)
    lines = path.read_text("utf-8-sig", "replace").split("\n") if path.is_file() else []
    if span.line > len(lines):
        return [place, *([f"{margin} = {label}"] if label else [])]
    # A window around the place, in case the line is very long.
    skipped = max(0, span.column - 100)
    text = lines[span.line - 1].replace("\t", " ")[skipped : skipped + 200]
    first = span.column - 1 - skipped
    last = min(span.end_column - 1 - skipped, len(text)) if span.end_line == span.line else len(text)
    marks = " " * first + "^" * max(1, last - first)
    return [place, f"{margin} |", f"{span.line} | {text}", f"{margin} | {marks} {label or ''}".rstrip()]
