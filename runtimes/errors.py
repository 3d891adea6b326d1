"""Errors that a user can put right. Any other exception is a bug in Caseloom."""

from typing import ClassVar, Generic, TypeVar

from .wording import listing, suggest

Fault = TypeVar("Fault")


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


class Collector(Generic[Fault]):
    """Notes an error in a `with` block and goes on after it, so that all are reported at once."""

    # The kind of error, whose arguments are its faults.
    error: ClassVar[type[Exception]]

    def __init__(self, found: list[Fault] | None = None) -> None:
        self.found = [] if found is None else found
        self._has_failed = False

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> bool:
        if isinstance(failure, self.error):
            self.found += failure.args
            self._has_failed = True
        return isinstance(failure, self.error)

    def raise_any(self) -> None:
        if self.found or self._has_failed:
            raise self.error(*self.found)
