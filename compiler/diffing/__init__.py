"""What changed between two builds, in the words of the process and not of its files."""

from .builds import BlockChanges, diff_builds
from .printing import as_markdown, as_text

__all__ = ["BlockChanges", "as_markdown", "as_text", "diff_builds"]
