"""Words a syntax error for the person who wrote the spec."""

import re

from lark import Token, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ..diagnostics import Code, Diagnostic, Span

# What the parser was waiting for, most telling first.
_EXPECTED = {
    "COLON": "`:`",
    "EQUAL": "`=`",
    "TO": "`to`",
    "NULL": "`null`",
    "FROM": "`from` or `{`",
    "NUMBER": "a value",
    "EXPECT": "a block, or `param`, `import`, `expect` or `export`",
    "NAME": "a name",
    "TEXT": "text in quotes",
    "LSQB": "a list",
    "IN": "`in`",
}
# Text, a name in backticks, or a comment: a bracket in these does not count.
NOT_CODE = r'"(?:[^"\\\n]|\\.)*"|`[^`\n]*`|#.*'
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_HINTS = {
    "=": "write an option as `name: value`, and compare with `==`",
    "'": "write text in double quotes",
    "\u201c": 'write text in straight double quotes: "',
    "\u201d": 'write text in straight double quotes: "',
    ";": "separate entries with a comma or a line end",
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`, or `!=`",
    '"': "close it on the same line",
    "`": "close it on the same line",
}


def syntax_error(failure: UnexpectedInput, file: str, source: str, statement_start: int) -> Diagnostic:
    position = failure.pos_in_stream or 0
    if isinstance(failure, UnexpectedCharacters):
        found, expected = source[position], set[str]()
    else:
        assert isinstance(failure, UnexpectedToken)
        token: Token = vars(failure)["token"]
        found = "" if token.type == "$END" else str(token)
        expected = set[str](failure.accepts or failure.expected)
    still_open = _open_brackets(source, statement_start, position + (0 if found else 1))
    starts_statement = re.match(r"\w", source[source.rfind("\n", 0, position) + 1 :])
    if still_open and (not found or (starts_statement and "\n" in source[still_open[-1] : position])):
        bracket = source[still_open[-1]]
        return Diagnostic(
            Code.SYNTAX, _span(file, source, still_open[-1], 1), f"this `{bracket}` is never closed",
            f"add the `{_CLOSING[bracket]}`",
        )  # fmt: skip
    span = _span(file, source, position, len(found) if found.strip() and found[0] != "\n" else 1)
    if found in ('"', "`"):
        return Diagnostic(Code.SYNTAX, span, f"this {found} is never closed", _HINTS[found])
    seen = "the end of the file" if not found else "the end of the line" if found[0] == "\n" else f"`{found}`"
    if not expected:
        return Diagnostic(Code.SYNTAX, span, f"{seen} has no meaning here", _HINTS.get(found))
    wanted = next((words for name, words in _EXPECTED.items() if name in expected), None)
    hint = _HINTS.get(found)
    if "PLUS" in expected or not wanted:
        wanted = f"`,` or `{_CLOSING[source[still_open[-1]]]}`" if still_open else "the end of the line"
        if re.match(r"\w|:", found):
            hint = "put a name with spaces or colons in backticks, and text in quotes"
    return Diagnostic(Code.SYNTAX, span, f"expected {wanted}, but found {seen}", hint)


def _open_brackets(source: str, first: int, last: int) -> list[int]:
    positions: list[int] = []
    for found in re.finditer(NOT_CODE + r"|[][(){}]", source[first:last]):
        if found[0] in _CLOSING:
            positions.append(first + found.start())
        elif found[0] in _CLOSING.values():
            del positions[-1:]
    return positions


def _span(file: str, source: str, position: int, length: int) -> Span:
    line = source.count("\n", 0, position) + 1
    column = position - source.rfind("\n", 0, position)
    return Span(file, line, column, line, column + length)
