"""Errors that a user can put right. Any other exception is a bug in Caseloom."""

from collections.abc import Iterable


class UserError(Exception):
    """`option` names the option at fault, if one is, so that the compiler can point at it."""

    def __init__(self, message: str, hint: str | None = None, *, option: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.option = option

    def __str__(self) -> str:
        return f"{self.message} ({self.hint})" if self.hint else self.message


class DataError(UserError):
    """A file cannot be read, or its content does not suit the job."""


class ModelError(UserError):
    """A model cannot be learned, loaded or used as asked."""


class ExportError(UserError):
    """A target cannot express the model."""


class LimitError(UserError):
    """The input is past a stated limit."""


class UnknownNameError(DataError):
    """The data has no columns, or no activities, of these names."""

    def __init__(self, what: str, names: list[str], known: list[str]) -> None:
        super().__init__(f"the data has no {what} {listing(names)}", suggest(names[0], known))
        self.what = what
        self.names = names
        self.known = known


def suggest(name: str, known: Iterable[str]) -> str | None:
    """A hint for a name that is not among `known`: the nearest one, or else all of them."""
    from rapidfuzz import distance, process

    choices = list(known)
    nearest = process.extractOne(
        name, choices, scorer=distance.OSA.normalized_similarity, processor=str.casefold, score_cutoff=0.6
    )
    if nearest:
        return f"did you mean `{nearest[0]}`?"
    return f"choose from {listing(choices)}" if choices else None


def listing(names: Iterable[str], most: int = 20) -> str:
    quoted = [f"`{name}`" for name in names]
    rest = len(quoted) - most
    return ", ".join(quoted[:most]) + (f" and {rest} more" if rest > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
