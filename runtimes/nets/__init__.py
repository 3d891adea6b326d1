"""Discovers Petri nets, and replays logs on them."""

from .discovery import Process, discover_process
from .replay import Replay, replay_log

__all__ = ["Process", "Replay", "discover_process", "replay_log"]
