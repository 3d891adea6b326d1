"""Chooses the attributes that a learner reads of a running case."""

from collections.abc import Collection, Mapping, Sequence

from ...errors import DataError
from ...models.log_options import End
from ...models.names import resolve_columns
from ...wording import listing
from ..cases import Cases
from ..excerpts import first_cases
from .identifiers import unlearnable


def readable_attributes(
    log: Cases, use: Sequence[str] | None, ignore: Sequence[str], *, trusted: Collection[str | None] = ()
) -> tuple[list[str], dict[str, str]]:
    """Also why each other was left out unasked. `trusted` ones are read even if they only name things."""
    columns = log.names()["column"]
    ignored = resolve_columns(ignore, columns)
    late = [name for name in log.attributes if End() in log.known.get(name, ())]
    if use is not None:
        used = resolve_columns(use, columns)
        if unfit := [name for name in used if name not in log.attributes or name in late]:
            raise DataError(f"{listing(unfit)} is not an attribute that a running case has", option="use")
        return [name for name in log.attributes if name in used], {}
    reasons = {name: reason for name, reason in unlearnable(first_cases(log)).items() if name not in trusted}
    reasons |= dict.fromkeys(late, "known only at the end")
    names = [name for name in log.attributes if name not in reasons and name not in ignored]
    return names, {name: reason for name, reason in reasons.items() if name not in ignored}


def left_out_note(opening: str, reasons: Mapping[str, str]) -> list[str]:
    named = ", ".join(f"`{name}` ({reason})" for name, reason in reasons.items())
    return [f"{opening} {named}"] if reasons else []
