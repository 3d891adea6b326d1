"""The grammar of the spec language."""

from pathlib import Path

GRAMMAR = Path(__file__).with_name("loom.lark")
