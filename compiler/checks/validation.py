"""Words the limits that an option model sets, so that no pydantic text reaches a user."""

from collections.abc import Iterator, Mapping

from pydantic import ValidationError

from ..diagnostics import Code, Diagnostic, Span

_LIMITS = {
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "too_short": "needs at least {min_length} item(s)",
    "too_long": "takes at most {max_length} item(s)",
    "string_too_short": "cannot be empty",
}


def explain(
    invalid: ValidationError, path: str, spans: Mapping[str, Span], owner: Span
) -> Iterator[Diagnostic]:
    # A missing value was reported while lowering, and of a union only the member that was written matters.
    problems = [problem for problem in invalid.errors() if problem["type"] != "missing"]
    worded = [problem for problem in problems if problem["type"] in (*_LIMITS, "value_error")]
    for problem in worded or problems[:1]:
        place, name = path.removesuffix("."), "the value"
        for part in problem["loc"]:
            if (deeper := f"{place}.{part}".removeprefix(".")) in spans:
                place, name = deeper, f"`{part}`" if isinstance(part, str) else name
        context = {
            key: f"{value:g}" if isinstance(value, float) else value
            for key, value in problem.get("ctx", {}).items()
        }
        if problem["type"] == "value_error":
            message = str(context["error"])
        else:
            message = f"{name} {_LIMITS.get(problem['type'], 'is not allowed here').format_map(context)}"
        is_share = "1" in (context.get("le"), context.get("lt"))
        hint = "write a share as `20%` or `0.2`" if is_share else None
        yield Diagnostic(Code.WRONG_VALUE, spans.get(place, owner), message, hint)
