"""Gives variables names that FEEL, JUEL and Python all read."""

import keyword
import re
from collections.abc import Iterable

from ...runtimes.models.names import identifier, unused_id

_FEEL = (
    "and between else every external false for function if in instance not null of or return "
    "satisfies some then true"
)
_JUEL = "div empty eq ge gt instanceof le lt mod ne"
# What engines put beside the process's variables, and what our own scripts use.
_ENGINES = "authenticatedUserId cellInput decisionResult execution task variableContext variableScope"
_OURS = "abs case_state globals dmninputexpr"
_RESERVED = frozenset([*keyword.kwlist, *f"{_FEEL} {_JUEL} {_ENGINES} {_OURS}".split()])


def is_safe(name: str) -> bool:
    return (
        bool(re.fullmatch(r"_?[A-Za-z][A-Za-z0-9_]{0,99}", name))
        and name not in _RESERVED
        and "fn_" not in name
    )


def safe_names(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """A name that is safe stays, and wins over any that becomes the same."""
    wanted, used = list(names), set(taken)
    found = {name: name for name in wanted if is_safe(name) and name not in used}
    used.update(found)
    for name in sorted(set(wanted) - set(found)):
        plain = identifier(name).replace("fn_", "fn")
        found[name] = unused_id(plain if is_safe(plain) else f"{plain}_", used)
        used.add(found[name])
    return {name: found[name] for name in wanted}
