"""Discovers Petri nets, replays logs on them, and simulates them."""

from .discovery import Process, discover_process
from .replay import Replay, replay_log
from .simulation import SimulatedLog, simulate_log

__all__ = ["Process", "Replay", "SimulatedLog", "discover_process", "replay_log", "simulate_log"]
