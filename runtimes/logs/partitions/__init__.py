"""Logs that lie in parts of whole cases, so that no process holds all of one."""
