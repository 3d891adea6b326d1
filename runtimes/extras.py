"""Guards the features that need an optional part of the installation."""

from importlib.util import find_spec

from .errors import ModelError


def require_extra(module: str, extra: str, needed_for: str) -> None:
    """Call it before importing `module`. `needed_for` starts the message: "`model: lstm`"."""
    if find_spec(module) is None:
        raise ModelError(
            f"{needed_for} needs `{module}`, which is not installed",
            f'run `pip install ".[{extra}]"` in your clone of Caseloom',
        )
