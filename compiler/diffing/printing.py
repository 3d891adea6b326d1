"""Prints changes for a terminal, or for a pull request."""

import re
from collections.abc import Sequence

from .builds import BlockChanges

_NONE = "Nothing changed."
# A comment on a pull request has a limit, and so has its reader.
_MAX_IN_MARKDOWN = 30


def as_text(changes: Sequence[BlockChanges]) -> str:
    lines: list[str] = []
    for block in changes:
        moved = [f"{name}: {before} -> {after}" for name, before, after in block.metrics]
        lines += [block.title, *(f"  {each}" for each in (*block.sentences, *moved))]
    return "\n".join(lines) or _NONE


def as_markdown(changes: Sequence[BlockChanges]) -> str:
    paragraphs: list[str] = []
    for block in changes:
        bullets = [f"- {_escaped(each)}" for each in block.sentences[:_MAX_IN_MARKDOWN]]
        if more := len(block.sentences[_MAX_IN_MARKDOWN:]):
            bullets.append(f"- and {more:,} more")
        rows = [f"| {' | '.join(map(_escaped, each))} |" for each in block.metrics]
        table = ["| Metric | Before | After |", "| --- | ---: | ---: |", *rows] if rows else []
        paragraphs += [f"### {_escaped(block.title)}", "\n".join(bullets), "\n".join(table)]
    return "\n\n".join(filter(None, paragraphs)) or _NONE


def _escaped(text: str) -> str:
    """Text from a log is no markup, link or mention."""
    marked = re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"@|#(?=\d)|:(?=//)|(?<=www)\.", "\\g<0>\u200b", marked)
