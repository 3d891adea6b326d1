"""Reads a spec and those that it imports."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..diagnostics import Code, Diagnostic, Span
from . import tree
from .parser import parse

MAX_SPEC_BYTES = 2_000_000


@dataclass
class Sources:
    """The statements of all files. Each file counts once, however often it is imported."""

    statements: list[tree.Node] = field(default_factory=list[tree.Node])
    errors: list[Diagnostic] = field(default_factory=list[Diagnostic])
    files: list[Path] = field(default_factory=list[Path])


def read_sources(spec: Path, unsaved: Mapping[Path, str] | None = None) -> Sources:
    """`unsaved` holds an editor's text for files, by their resolved path."""
    sources = Sources()
    waiting: list[tuple[Path, Span | None]] = [(spec, None)]
    seen: set[Path] = set()
    while waiting:
        path, imported_at = waiting.pop(0)
        resolved = path.resolve()
        if resolved in seen:
            continue
        seen.add(resolved)
        text = unsaved[resolved] if unsaved and resolved in unsaved else read_spec(path, imported_at)
        if isinstance(text, Diagnostic):
            sources.errors.append(text)
            continue
        statements, errors = parse(text, str(path))
        sources.files.append(path)
        sources.errors += errors
        sources.statements += statements
        waiting += [
            (locate(each.path), each.path.span) for each in statements if isinstance(each, tree.Import)
        ]
    return sources


def locate(path: tree.Text) -> Path:
    """A path in a spec, as seen from the working directory."""
    folder = Path() if path.from_command_line else Path(path.span.file).parent
    written = path.value.replace("\0", "")
    joined = folder / (Path.home() / written[2:] if written.startswith("~/") else written)
    # Dropping `folder/..` is wrong if the folder is a link.
    short = Path(os.path.normpath(joined))
    return short if os.path.realpath(short) == os.path.realpath(joined) else joined


def read_spec(path: Path, imported_at: Span | None) -> str | Diagnostic:
    try:
        if path.stat().st_size > MAX_SPEC_BYTES:
            message = f"`{path}` is larger than the {MAX_SPEC_BYTES:,} bytes that a spec may have"
            return Diagnostic(Code.SPEC_LIMIT, imported_at, message)
        return path.read_text(encoding="utf-8-sig")
    except OSError as failure:
        return Diagnostic(Code.UNREADABLE_SPEC, imported_at, f"cannot read `{path}`: {failure.strerror}")
    except UnicodeDecodeError:
        return Diagnostic(
            Code.UNREADABLE_SPEC, imported_at, f"`{path}` is not UTF-8 text", "save it as UTF-8"
        )
