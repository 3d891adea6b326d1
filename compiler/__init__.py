"""The compiler: spec text -> syntax tree -> checked IR -> plan -> runtimes -> files."""

from .api import build, check, compile_spec
from .diagnostics import Diagnostic, SpecError

__all__ = ["Diagnostic", "SpecError", "build", "check", "compile_spec"]
