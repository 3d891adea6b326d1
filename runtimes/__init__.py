"""Caseloom's algorithms, usable as a plain library. Nothing here knows of specs."""

from .storage import load

__all__ = ["load"]
