"""Holds a log's cases against a process and its rules."""

from .audit import Audit, audit_log

__all__ = ["Audit", "audit_log"]
